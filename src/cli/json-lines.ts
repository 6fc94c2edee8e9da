import { splitLines } from "../adapters/lines.ts";
import { parseJson, stringifyJson } from "../core/json.ts";
import { isObject, type JsonObject } from "../core/object.ts";
import { print } from "./sources.ts";
import { assertNoNul, CommandError, causeOf, complain, DONE, FAILED } from "./status.ts";

const MAX_LINE_BYTES = 64 * 1024 * 1024;

const utf8 = new TextDecoder("utf-8", { fatal: true });

/**
 * Prints one answer for each JSON line. A line that is bad, or for which `answer` throws, is reported
 * with its number, and the rest are still answered.
 */
export async function answerLines(
  chunks: AsyncIterable<Buffer>,
  name: string,
  answer: (line: JsonObject) => Promise<JsonObject | undefined>,
): Promise<number> {
  let status = DONE;
  let number = 0;
  for await (const lines of splitLines(chunks, MAX_LINE_BYTES)) {
    let answers = "";
    for (const bytes of lines) {
      // One message does for a whole file in UTF-16.
      if (++number === 1 && bytes !== undefined) assertNoNul(bytes.toString("latin1", 0, 4));
      try {
        const line = parseLine(bytes);
        const answered = line && (await answer(line));
        if (answered !== undefined) answers += `${stringifyJson(answered)}\n`;
      } catch (error) {
        complain(`${name}: line ${number}: ${causeOf(error)}.`);
        status = FAILED;
      }
    }
    await print(answers);
  }
  return status;
}

function parseLine(bytes: Buffer | undefined): JsonObject | undefined {
  if (bytes === undefined) throw new CommandError(`it is longer than ${MAX_LINE_BYTES} bytes`);
  const text = utf8.decode(bytes);
  if (text.trim() === "") return undefined;
  let value: unknown;
  try {
    value = parseJson(text);
  } catch {
    // As when PowerShell appends to a file.
    assertNoNul(text);
    // The parser's message would quote the line.
    throw new CommandError("it is not valid JSON. Each line must be one whole object");
  }
  if (!isObject(value)) throw new CommandError("it is not a JSON object");
  return value;
}
