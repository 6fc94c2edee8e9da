import { guardWith } from "./guard.js";

/** Gives a function that inspects one call in a new run, with its tool declared. */
export function inspector(policy = "default", runOptions = {}) {
  const guard = guardWith(policy);
  return (tool, input, more = {}) => {
    const run = guard.run(runOptions);
    run.declareTools([{ name: tool, schema: more.schema }]);
    return run.inspect({ tool, input, ...more });
  };
}

/** Such as "allow" or "deny wipe". */
export const verdict = ({ action, violation }) => (action === "allow" ? action : `${action} ${violation.rule}`);

/** One case a line, with ⏎ for a line break inside it and § for a backtick. */
export const lines = ({ raw }) =>
  raw[0]
    .trim()
    .split("\n")
    .map((line) => line.trim().replaceAll("⏎", "\n").replaceAll("§", "`").replaceAll("$｛", "${"));
