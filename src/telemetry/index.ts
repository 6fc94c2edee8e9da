export { Metrics } from "./metrics.ts";
export { tracing } from "./tracing.ts";
