// A guard in AssemblyScript. It blocks a text that has a classification marking, such as "INTERNAL ONLY".

const MARKINGS = ["INTERNAL ONLY", "DO NOT DISTRIBUTE"];
const FROM_SYSTEM = 1;

/** Each call gets a new instance, so nothing needs freeing. */
export function alloc(length: i32): usize {
  return heap.alloc(length);
}

export function scan(address: usize, length: i32, source: i32): usize {
  // The system prompt may well explain the markings.
  if (source === FROM_SYSTEM) return 0;
  const text = String.UTF8.decodeUnsafe(address, length);
  for (let index = 0; index < MARKINGS.length; index++) {
    const at = text.indexOf(MARKINGS[index]);
    if (at < 0) continue;
    const start = String.UTF8.byteLength(text.slice(0, at));
    const end = start + MARKINGS[index].length;
    return verdict(`{"blocked":true,"findings":[{"type":"MARKING","start":${start},"end":${end}}]}`);
  }
  return 0;
}

/** Writes the length in four bytes, then the JSON. */
function verdict(json: string): usize {
  const length = String.UTF8.byteLength(json);
  const address = heap.alloc(4 + length);
  store<u32>(address, length);
  String.UTF8.encodeUnsafe(changetype<usize>(json), json.length, address + 4);
  return address;
}
