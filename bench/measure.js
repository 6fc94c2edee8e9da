const ROUNDS = 9;

/**
 * Seconds per item for each contender, as the median of several rounds. They take turns, so that a
 * busy moment on the machine slows them all alike.
 */
export async function race(items, ...contenders) {
  const times = contenders.map(() => []);
  for (const contender of contenders) {
    // Until the compiler has done its work.
    for (const until = performance.now() + 250; performance.now() < until; ) await contender();
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, contender] of contenders.entries()) {
      const start = performance.now();
      await contender();
      times[index].push((performance.now() - start) / 1000 / items);
    }
  }
  return times.map(median);
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export function printTable(title, header, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  console.log([`\n## ${title}\n`, line(header), line(header.map(() => "---")), ...rows.map(line)].join("\n"));
}

export const megabytes = (length, seconds) => Math.round(length / seconds / 1e6);
export const micros = (seconds) => (seconds * 1e6).toFixed(1);
