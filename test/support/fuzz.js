import fc from "fast-check";

/** Checks a property with a fixed seed. `SEED` and `RUNS` make a run a longer search. */
export function fuzz(runs, ...property) {
  const settings = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? runs) };
  return fc.assert(fc.asyncProperty(...property), settings);
}

const ODD_VALUES = [null, true, 0, -1, 1.5, 1e300, "", "x", "__proto__", [], [[]], [null], {}, { type: 1 }];

/** A function that damages one place in a JSON value: it drops it, repeats it, or swaps in an odd value. */
export const damage = fc.tuple(fc.nat(), fc.nat(ODD_VALUES.length + 1)).map(([where, how]) => (value) => {
  const root = [structuredClone(value)];
  const places = [];
  const visit = (holder) => {
    for (const key of Object.keys(holder)) {
      places.push([holder, key]);
      if (typeof holder[key] === "object" && holder[key] !== null) visit(holder[key]);
    }
  };
  visit(root[0]);
  if (places.length === 0) return value;
  const [holder, key] = places[where % places.length];
  if (how < ODD_VALUES.length) holder[key] = structuredClone(ODD_VALUES[how]);
  else if (Array.isArray(holder))
    holder.splice(Number(key), 1, ...(how % 2 ? [] : [holder[key], structuredClone(holder[key])]));
  else delete holder[key];
  return root[0];
});

export const damages = fc
  .array(damage, { minLength: 1, maxLength: 3 })
  .map((all) => (value) => all.reduce((result, each) => each(result), value));
