const LONGEST_CYCLE = 6;

/** One call that ran, as fingerprints. */
export interface Step {
  /** 0 for one that is known only from a conversation's history. */
  readonly sequence: number;
  readonly call: number;
  result: number | null;
  settled?: true;
}

export function historyLength(maxRepeats: number): number {
  return LONGEST_CYCLE * maxRepeats;
}

/** Whether the call starts one more round of a cycle that has gone round `maxRepeats` times with no progress. */
export function isLooping(steps: readonly Step[], call: number, maxRepeats: number): boolean {
  for (let cycle = 1; cycle <= LONGEST_CYCLE && cycle * maxRepeats <= steps.length; cycle++) {
    if (steps[steps.length - cycle]!.call === call && repeats(steps, cycle, maxRepeats)) return true;
  }
  return false;
}

function repeats(steps: readonly Step[], cycle: number, rounds: number): boolean {
  const start = steps.length - cycle * rounds;
  for (let first = start; first < start + cycle; first++) {
    let { call, result } = steps[first]!;
    for (let index = first + cycle; index < steps.length; index += cycle) {
      const step = steps[index]!;
      result ??= step.result;
      if (step.call !== call || (step.result !== null && step.result !== result)) return false;
    }
  }
  return true;
}

export function addStep(steps: Step[], step: Step, maxRepeats: number): void {
  steps.push(step);
  while (steps.length > historyLength(maxRepeats)) steps.shift();
}

/** A call from history gives its result to the step that waits for one, or else is a step of its own. */
export function addPastStep(steps: Step[], past: Step, maxRepeats: number): void {
  const waiting = steps.find(({ sequence, call, result }) => sequence > 0 && call === past.call && result === null);
  if (waiting === undefined) addStep(steps, { ...past }, maxRepeats);
  else waiting.result = past.result;
}
