import { median, printTable } from "../measure.js";

const ROUNDS = 9;
const ROUND_SECONDS = 0.02;
const WARM_UP_SECONDS = 0.25;
/** A contender that is far too slow for its rounds sits out the rest after this long. */
const MAX_SECONDS = 2;

export class NotInstalled extends Error {}

/** An npm peer, resolved from this folder. */
export async function importPeer(specifier) {
  try {
    import.meta.resolve(specifier);
  } catch {
    throw new NotInstalled();
  }
  return import(specifier);
}

/**
 * A contender in this process. `make` gives the work to do on a sample, or on what `prepare` made of it
 * beforehand. Only work that returns a promise is awaited.
 */
export function local(name, make, { prepare = (sample) => sample, unitsOf = () => 1 } = {}) {
  return {
    name,
    async load(samples) {
      const work = await make();
      const items = await Promise.all(samples.map(prepare));
      const run = async (first, count) => {
        let output;
        let units = 0;
        const start = performance.now();
        for (let index = first; index < first + count; index++) {
          output = work(items[index % items.length]);
          if (output instanceof Promise) output = await output;
        }
        const seconds = (performance.now() - start) / 1000;
        for (let index = first; index < first + count; index++) units += unitsOf(items[index % items.length]);
        return { seconds, units, output };
      };
      return { run, close() {} };
    },
  };
}

/** Gives a function that times one round. Each round goes on through the samples where the last one stopped. */
async function warmedUp({ run }) {
  let next = 0;
  let count = 1;
  let spent = 0;
  const round = async () => {
    const { seconds, units } = await run(next, count);
    next += count;
    spent += seconds;
    count = Math.ceil(count * Math.min(ROUND_SECONDS / seconds, 4));
    return seconds / units;
  };
  // The first call may build tables.
  await run(0, 1);
  while (spent < WARM_UP_SECONDS) await round();
  spent = 0;
  return async () => (spent > MAX_SECONDS ? [] : [await round()]);
}

/** Calls `use` with the loaded work of each contender that is installed. */
async function withLoaded(contenders, samples, use) {
  const loaded = new Map();
  try {
    for (const contender of contenders) {
      await contender.load(samples).then(
        (work) => loaded.set(contender, work),
        (error) => (error instanceof NotInstalled ? undefined : Promise.reject(error)),
      );
    }
    return await use(loaded);
  } finally {
    for (const work of loaded.values()) work.close();
  }
}

/** Each contender's seconds per unit, round by round. They take turns, so a busy moment slows all alike. */
async function roundsOf(loaded) {
  const entries = [];
  for (const [contender, work] of loaded) entries.push({ contender, round: await warmedUp(work), times: [] });
  for (let index = 0; index < ROUNDS; index++) {
    for (const { round, times } of entries) times.push(...(await round()));
  }
  return new Map(entries.map(({ contender, times }) => [contender, median(times)]));
}

async function sharesOf(loaded, { samples, holds }) {
  const shares = new Map();
  for (const [contender, { run }] of loaded) {
    let count = 0;
    for (const [index, sample] of samples.entries()) count += Number(holds((await run(index, 1)).output, sample));
    shares.set(contender, `${Math.round((100 * count) / samples.length)}%`);
  }
  return shares;
}

const figure = (value) => Number(value.toPrecision(3)).toLocaleString("en-US", { maximumFractionDigits: 3 });

/**
 * Prints a table with a row for each contender and a column for each of `inputs`.
 *
 * - Each of `checks` adds a column: the share of its `samples` for whose output `holds` is true.
 * - Each of `ratios` adds a row: the time of the fastest of `theirs` over that of `ours`.
 */
export async function contest(title, { contenders, inputs, perSecond = 1e6, checks = [], ratios }) {
  const columns = [];
  for (const samples of Object.values(inputs)) columns.push(await withLoaded(contenders, samples, roundsOf));
  const shares = [];
  for (const check of checks) shares.push(await withLoaded(contenders, check.samples, (all) => sharesOf(all, check)));
  const ran = (contender) => columns[0].has(contender);
  const row = (name, time, share) => [name, ...columns.map(time), ...shares.map(share)];
  const timeRow = (each) =>
    row(
      each.name,
      (times) => figure(times.get(each) * perSecond),
      (share) => share.get(each),
    );
  const ratioRow = ({ name, ours, theirs }) => {
    const fastest = (times) => Math.min(...theirs.filter(ran).map((each) => times.get(each)));
    return row(
      `**${name}**`,
      (times) => `**${figure(fastest(times) / times.get(ours))}×**`,
      () => "",
    );
  };
  printTable(
    title,
    ["", ...Object.keys(inputs), ...checks.map(({ name }) => name)],
    [...contenders.filter(ran).map(timeRow), ...ratios.filter(({ theirs }) => theirs.some(ran)).map(ratioRow)],
  );
  for (const { name } of contenders.filter((each) => !ran(each))) {
    console.log(`\nSkipped, since it is not installed: ${name}. Run: node bench/peers/install.js`);
  }
}
