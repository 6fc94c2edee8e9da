import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { SallyportError } from "../../core/errors.ts";
import { isObject, type JsonObject } from "../../core/object.ts";
import { objectsIn } from "../../protocols/values.ts";
import type { HostSettings } from "./host.ts";

type Path = (string | number)[];

/** A host's settings as text. Edits keep the rest of it: comments, order, line ends and a byte order mark. */
class SettingsText {
  private readonly mark: string;
  private text: string;

  constructor(source: string) {
    this.mark = source.startsWith("\uFEFF") ? "\uFEFF" : "";
    this.text = source.slice(this.mark.length);
    const errors: ParseError[] = [];
    if (parse(this.text, errors, { allowTrailingComma: true, allowEmptyContent: true }) === undefined && !errors[0])
      this.text = `${this.text.trim() && `${this.text.trimEnd()}\n`}{}\n`;
    const [error] = errors;
    if (error !== undefined) {
      const line = this.text.slice(0, error.offset).split("\n").length;
      throw new SallyportError("BAD_INPUT", `it is not valid JSON (${printParseErrorCode(error.error)}, line ${line})`);
    }
    const hooks = isObject(this.value) ? (this.value.hooks ?? {}) : undefined;
    if (!isObject(hooks)) throw new SallyportError("BAD_INPUT", 'it must be an object, and so must its "hooks"');
  }

  get value(): JsonObject {
    return parse(this.text);
  }

  get hooks(): JsonObject {
    return (this.value.hooks ?? {}) as JsonObject;
  }

  /** `undefined` removes it. */
  set(path: Path, value: unknown): void {
    const indent = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent[0] === " " ? indent.length : 4 };
    this.text = applyEdits(this.text, modify(this.text, path, value, { formattingOptions }));
  }

  toString(): string {
    return this.mark + this.text;
  }
}

/** Takes out the entries that `isOurs` knows by their command, and the lists that they leave empty. */
function removeFrom(settings: SettingsText, isOurs: (command: string) => boolean): void {
  const ours = (entry: unknown) => isObject(entry) && typeof entry.command === "string" && isOurs(entry.command);
  const isWhollyOurs = (entry: unknown) =>
    ours(entry) || (isObject(entry) && objectsIn(entry.hooks).length > 0 && objectsIn(entry.hooks).every(ours));
  const placesIn = (list: unknown, path: Path): Path[] => {
    if (!Array.isArray(list) || list.length === 0) return [];
    if (list.every(isWhollyOurs)) return [path];
    return list.flatMap((entry, index) =>
      isWhollyOurs(entry) ? [[...path, index]] : placesIn(entry?.hooks, [...path, index, "hooks"]),
    );
  };
  const places = Object.entries(settings.hooks).flatMap(([event, list]) => placesIn(list, ["hooks", event]));
  for (const place of places.toReversed()) settings.set(place, undefined);
  if (places.length > 0 && Object.keys(settings.hooks).length === 0) settings.set(["hooks"], undefined);
}

export function withoutHook(source: string, isOurs: (command: string) => boolean): string {
  const settings = new SettingsText(source);
  removeFrom(settings, isOurs);
  return settings.toString();
}

/** Replaces an earlier installation. */
export function withHook(source: string, host: HostSettings, command: string, isOurs: (command: string) => boolean) {
  const settings = new SettingsText(source);
  removeFrom(settings, isOurs);
  for (const [key, value] of Object.entries(host.required)) if (!(key in settings.value)) settings.set([key], value);
  if (settings.value.hooks === null) settings.set(["hooks"], {});
  for (const event of host.events) {
    const list = settings.hooks[event];
    if (list === undefined) settings.set(["hooks", event], [host.entry(command)]);
    else if (Array.isArray(list)) settings.set(["hooks", event, -1], host.entry(command));
    else throw new SallyportError("BAD_INPUT", `its hooks.${event} must be a list`);
  }
  return settings.toString();
}
