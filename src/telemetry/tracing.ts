import type { IncomingHttpHeaders } from "node:http";
import { context, type ProxyTracerProvider, propagation, trace } from "@opentelemetry/api";
import { type Observer, outcomeOf } from "../core/observer.ts";

/** Whether an OpenTelemetry SDK has been started in this process. */
export function hasTracingSdk(): boolean {
  const provider = trace.getTracerProvider() as Partial<ProxyTracerProvider>;
  return provider.getDelegateTracer === undefined || provider.getDelegateTracer("sallyport") !== undefined;
}

/** An observer that gives each event a span, under the one that is active. With no SDK it does nothing. */
export function tracing(): Observer {
  const tracer = trace.getTracer("sallyport");
  return {
    record(event) {
      const { type, time, ms = 0, reasons: [reason] = [], attempts = [], findings = {} } = event;
      const span = tracer.startSpan(`sallyport.${type}`, { startTime: new Date(time - ms) });
      if (span.isRecording()) {
        span.setAttributes({
          "sallyport.outcome": outcomeOf(event),
          "sallyport.layer": reason?.layer,
          "sallyport.rule": reason?.rule,
          "sallyport.policy": event.policy,
          "sallyport.key": event.key,
          "sallyport.route": event.route,
          "sallyport.consent": event.consent,
          "sallyport.approval": event.approval?.status,
          "sallyport.models": attempts.length > 0 ? attempts.map(({ model }) => model) : undefined,
          "gen_ai.conversation.id": event.run,
          "gen_ai.agent.id": event.agent,
          "gen_ai.tool.name": event.tool,
          "http.response.status_code": event.status,
        });
        for (const [direction, counts] of Object.entries(findings)) {
          for (const [found, count] of Object.entries(counts))
            span.setAttribute(`sallyport.findings.${direction}.${found}`, count);
        }
      }
      span.end(new Date(time));
    },
  };
}

/** Makes the spans of `work` a part of the trace that a request's headers name, unless the SDK has seen to that. */
export function inCallersTrace(headers: IncomingHttpHeaders, work: () => void): void {
  if (trace.getActiveSpan() !== undefined) work();
  else context.with(propagation.extract(context.active(), headers), work);
}
