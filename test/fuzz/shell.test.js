import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { inspector } from "../support/airlock.js";
import { fuzz } from "../support/fuzz.js";

// The grammar names no real program that changes anything. `acme` is a stand-in that only notes its first argument.
const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const oneOf = (part, ...forms) => fc.tuple(part, fc.constantFrom(...forms)).map(([text, form]) => form(text));

/** Gives what must come first, and then the word. */
const spelled = (word, name) =>
  fc.constantFrom(
    ...[
      word,
      `"${word}"`,
      `\\${word}`,
      `${word[0]}''${word.slice(1)}`,
      `$'${word}'`,
      `{${word},}`,
      `${word[0]}\\\n${word.slice(1)}`,
    ]
      .concat(
        `$(echo ${word})`,
        `"$(printf %s ${word})"`,
        `\`echo ${word}\``,
        `\${nothing:-${word}}`,
        `$(cat <<<${word})`,
      )
      .concat(
        `$nothing${"''"}${word}`,
        `$(true)${word}`,
        `$(echo ${word} | head -1)`,
        `$(false && echo x || echo ${word})`,
      )
      .map((text) => ["", text]),
    [`${name}=${word}; `, `$${name}`],
    [`${name}=x${word}; `, `\${${name}#x}`],
    [`${name}=${word.slice(0, 2)}; ${name}+=${word.slice(2)}; `, `"\${${name}}"`],
    [`${name}=(x ${word}); `, `\${${name}[1]}`],
    [`export ${name}=${word}; `, `$${name}`],
    [`${name}=x; read ${name} <<<${word}; `, `$${name}`],
    [`${name}=x; printf -v ${name} ${word}; `, `$${name}`],
    [`${name}=x; eval ${name}=${word}; `, `$${name}`],
    [`${name}=${word}; ${name}=x true; `, `$${name}`],
    [`${name}=${word}; (${name}=x); `, `$${name}`],
    [`${name}=${word}; false && ${name}=x; `, `$${name}`],
    [`${name}=x; for ${name} in ${word}; do :; done; `, `$${name}`],
    [`${name}=; : \${${name}:=${word}}; `, `$${name}`],
    [`${name}=${word}; g() { local ${name}=x; }; g; `, `$${name}`],
  );

const { script } = fc.letrec((tie) => ({
  call: fc
    .tuple(spelled("acme", "a"), spelled("destroy", "b"))
    .map(([[one, program], [other, verb]]) => `${one}${other}${program} ${verb}`),
  script: fc.oneof(
    { maxDepth: 3 },
    tie("call"),
    oneOf(
      tie("script"),
      (text) => `if true; then\n${text}\nfi`,
      (text) => `until false; do\n${text}\nbreak; done`,
      (text) => `case a in b) ;; *)\n${text}\n;; esac`,
      (text) => `for ((i = 0; i < 1; i++)); do\n${text}\ndone`,
      (text) => `{\n${text}\n} 2>&1 | cat`,
      (text) => `! time (\n${text}\n)`,
      (text) => `f${text.length}() {\n${text}\n}; f${text.length}`,
      (text) => `: "\${z:-$(\n${text}\n)}"`,
      (text) => `z=([0]=$(\n${text}\n))`,
      (text) => `z[$(\n${text}\n)0]=1`,
      (text) => `(( $(\n${text}\n)1 ))`,
      (text) => `[[ a == $(\n${text}\n) ]]`,
      (text) => `cat <(\n${text}\n)`,
      (text) => `cat <<E${text.length}\n$(\n${text}\n)\nE${text.length}`,
      (text) => `: > "out$(\n${text}\n)"`,
      (text) => `eval ${quote(text)}`,
      (text) => `trap ${quote(text)} EXIT`,
      (text) => `env A=1 nice bash -c ${quote(text)}`,
      (text) => `s=${quote(text)} bash -c 'eval "$s"'`,
      (text) => `printf '%s\\n' ${quote(text)} > s${text.length}; . ./s${text.length}`,
      (text) => `printf '%s\\n' ${quote(text)} | tee t | bash`,
      (text) => `printf '%s\\0' ${quote(text)} | xargs -0 bash -c`,
      (text) => `exec 3<<<${quote(text)}; bash <&3`,
      (text) => `echo ${quote(text)}`,
      (text) => `# ${text.split("\n")[0]}`,
    ),
  ),
}));

const hasBash = existsSync("/bin/bash") || process.env.CI;

test.skipIf(!hasBash)(
  "whenever a real Bash runs the destructive command, the script is held (needs Bash)",
  async () => {
    const folder = mkdtempSync(join(tmpdir(), "sallyport-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const note = join(folder, "ran");
    writeFileSync(join(folder, "acme"), `#!/bin/sh\n[ "$1" = destroy ] && : > '${note}'\nexit 0\n`, { mode: 0o755 });
    const inspect = inspector("coding-agent");
    const seen = new Set();
    await fuzz(400, script, async (command) => {
      rmSync(note, { force: true });
      spawnSync("/bin/bash", ["-c", command], {
        cwd: folder,
        env: { PATH: `${folder}:/usr/bin:/bin` },
        timeout: 5000,
        stdio: "ignore",
      });
      const { action, violation } = await inspect("bash", { command });
      seen.add(existsSync(note));
      expect(violation?.rule, command).not.toBe("inspection-failed");
      if (existsSync(note)) expect(action, command).not.toBe("allow");
    });
    expect(seen.size).toBe(2);
  },
);
