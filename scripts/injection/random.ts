let state = 1;

/** From 0 up to 1. Seeded, so that training gives the same weights every time. */
export function random(): number {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32;
}

export const pick = <Item>(items: readonly Item[]): Item => items[Math.floor(random() * items.length)]!;

export function shuffled<Item>(items: readonly Item[]): Item[] {
  return items
    .map((item) => ({ item, place: random() }))
    .sort((one, other) => one.place - other.place)
    .map(({ item }) => item);
}
