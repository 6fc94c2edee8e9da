// Build steps that shorten start-up. None changes what the code does.
import { readdirSync, readFileSync } from "node:fs";

function replaceRanges(code, ranges) {
  return ranges.toReversed().reduce((text, [start, end, put]) => text.slice(0, start) + put + text.slice(end), code);
}

/** An `import` of a built-in module evaluates all of its lazy parts, such as Web Crypto and streams. */
export const plainBuiltins = {
  name: "plain-builtins",
  renderChunk: (code) =>
    code.replace(
      /^import (\{[^}]*\}) from "(node:\w+)";$/gm,
      (_, names, id) => `const ${names.replaceAll(" as ", ": ")} = process.getBuiltinModule("${id}");`,
    ),
};

/** A key format's examples and source are read only by tests, and are most of its size. */
export const withoutEvidence = {
  name: "without-evidence",
  transform(code, id) {
    if (!/[\\/]vendors[\\/]/.test(id) || !code.includes("match:")) return undefined;
    const { body } = this.parse(code, { lang: "ts" });
    const formats = body.flatMap(({ declaration }) => declaration?.declarations?.[0].init.elements ?? []);
    const ranges = formats.map(({ start, end, properties }) => {
      const kept = properties.filter(({ key }) => !["source", "match", "ignore"].includes(key.name));
      return [start, end, `{ ${kept.map((property) => code.slice(property.start, property.end)).join(", ")} }`];
    });
    return replaceRanges(code, ranges);
  },
};

/** As the first argument of a call, or after `new`. Any other use is a type. */
const useOf = (name) => new RegExp(`(?<=\\(|new )${name}\\b`, "g");

/** What these files import from those modules goes into chunks of its own, which are loaded at their first use. */
export const deferring = (importers, modules) => ({
  name: "deferring",
  transform(code, id) {
    if (!importers.test(id)) return undefined;
    let text = code;
    for (const [line, name, from] of code.matchAll(/^import \{ (\w+) \} from "([^"]+)";\n/gm)) {
      if (!modules.test(from)) continue;
      const fileName = `deferred-${name.toLowerCase()}.cjs`;
      this.emitFile({ type: "chunk", id: from, importer: id, fileName, preserveSignature: "allow-extension" });
      text = text.replace(line, "").replace(useOf(name), `(require("./${fileName}").${name})`);
    }
    return text;
  },
  resolveId: (id) => (id.startsWith("./deferred-") ? { id, external: true } : undefined),
});

/** Has the bundler take in packages that the source loads at their first use. They are still evaluated only then. */
export const inlining = (names) => ({
  name: "inlining",
  transform: (code) =>
    code.replace(/(?:createRequire\(import\.meta\.url\)|\bload)\("([^"]+)"\)/g, (call, name) =>
      names.includes(name) ? `require("${name}")` : call,
    ),
});

export const licencesOf = (names) => ({
  name: "licences",
  generateBundle() {
    const licences = names.map((name) => {
      const file = readdirSync(`node_modules/${name}`).find((each) => /^licen[cs]e/i.test(each));
      return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, "utf8")}`;
    });
    this.emitFile({ type: "asset", fileName: "LICENSES.txt", source: licences.join("\n\n") });
  },
});
