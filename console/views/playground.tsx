import type { ComponentChild } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type LayerVerdict, request, type Trial } from "../api.ts";
import { Badge, Card, Heading, Literal, Masked, Problem, type Tone, Verdict } from "../parts/basics.tsx";
import { type Draft, EXAMPLES } from "./examples.ts";

const TYPING_MS = 200;

const VERDICTS: Readonly<Record<LayerVerdict["verdict"], readonly [Tone, string]>> = {
  passed: ["allow", "passed"],
  fired: ["deny", "held"],
  shadow: ["shadow", "would hold"],
  off: ["plain", "off"],
  unarmed: ["plain", "not armed"],
  skipped: ["plain", "not reached"],
};

interface Result {
  /** The text that the findings point into, which may be older than what is being typed. */
  text: string;
  trial?: Trial;
  error?: string;
}

async function tryOut({ text, role, tool, input }: Draft): Promise<Result> {
  try {
    const call = tool.trim() === "" ? {} : { tool: tool.trim(), input: JSON.parse(input.trim() || "{}") };
    return { text, trial: await request("playground", { text, role, ...call }) };
  } catch (error) {
    if (!(error instanceof SyntaxError)) return { text, error: (error as Error).message };
    return {
      ...(await tryOut({ text, role, tool: "", input })),
      error: `The arguments are not JSON. ${error.message}`,
    };
  }
}

export function Playground() {
  const [draft, setDraft] = useState(Object.values(EXAMPLES)[0]!);
  const [{ text, trial, error }, setResult] = useState<Result>({ text: "" });
  useEffect(() => {
    let isCurrent = true;
    const timer = setTimeout(() => tryOut(draft).then((result) => isCurrent && setResult(result)), TYPING_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [draft]);
  const bind = (name: keyof Draft) => ({
    value: draft[name],
    spellcheck: false,
    onInput: ({ target }: Event) => setDraft((before) => ({ ...before, [name]: (target as HTMLInputElement).value })),
  });

  return (
    <>
      <Heading title="Playground" lead="Try the live policy. No model is called, no tool runs and nothing is recorded.">
        <div class="segments">
          {Object.entries(EXAMPLES).map(([name, example]) => (
            <button type="button" key={name} aria-pressed={example === draft} onClick={() => setDraft(example)}>
              {name}
            </button>
          ))}
        </div>
      </Heading>
      <div class="columns">
        <Card
          title="Text"
          aside={
            <select aria-label="Who wrote the text" {...bind("role")}>
              <option value="user">from the user</option>
              <option value="system">system prompt</option>
              <option value="tool">a tool's result</option>
            </select>
          }
        >
          <textarea aria-label="Text" rows={9} placeholder="Paste a prompt, a log or a web page" {...bind("text")} />
        </Card>
        <Scanned text={text} scan={trial?.scan} />
        <Card title="Tool call" aside={<span class="muted">Follows the text, in the same run</span>}>
          <label>
            Tool
            <input placeholder="shell" {...bind("tool")} />
          </label>
          <label class="grow">
            Arguments
            <textarea rows={6} placeholder='{"command": "ls"}' {...bind("input")} />
          </label>
          <Problem message={error} />
        </Card>
        <Layers trial={trial} />
      </div>
    </>
  );
}

function Scanned({ text, scan }: { text: string; scan: Trial["scan"] }) {
  const count = scan?.findings.length ?? 0;
  const summary = scan?.blocked ? "blocked" : `${count} finding${count === 1 ? "" : "s"}`;
  return (
    <Card
      title="Findings"
      aside={text && <Badge tone={scan?.blocked ? "deny" : count > 0 ? "ask" : "allow"}>{summary}</Badge>}
    >
      {scan === undefined || text === "" ? (
        <p class="muted">Personal data, secrets and injections are highlighted here as you type.</p>
      ) : (
        <>
          <pre class="text">{highlighted(text, scan.findings)}</pre>
          <h2>What the model sees</h2>
          {scan.blocked ? <p class="muted">Nothing. {scan.reason}</p> : <Masked text={scan.text} />}
        </>
      )}
    </Card>
  );
}

/** A finding may lie inside another, as an address does in an injected sentence. */
function highlighted(text: string, findings: NonNullable<Trial["scan"]>["findings"]): ComponentChild[] {
  const sorted = findings.toSorted((a, b) => a.start - b.start || b.end - a.end);
  let next = 0;
  const between = (from: number, to: number): ComponentChild[] => {
    const parts: ComponentChild[] = [];
    let position = from;
    while (next < sorted.length && sorted[next]!.start < to) {
      const { kind, type, start, end } = sorted[next++]!;
      parts.push(<Literal text={text.slice(position, start)} />);
      const inside = between(Math.max(start, position), Math.min(end, to));
      parts.push(
        <mark class={kind} data-type={type}>
          {inside}
        </mark>,
      );
      position = Math.max(position, Math.min(end, to));
    }
    return [...parts, <Literal key="rest" text={text.slice(position, to)} />];
  };
  return between(0, text.length);
}

function Layers({ trial }: { trial: Trial | undefined }) {
  const { decision, layers } = trial ?? {};
  return (
    <Card title="Airlock" aside={<span role="status">{decision && <Verdict {...decision} />}</span>}>
      {layers === undefined ? (
        <p class="muted">Name a tool to see what each layer makes of the call. Its arguments may hold placeholders.</p>
      ) : (
        <ol class="layers">
          {layers.map(({ layer, verdict, violations }) => (
            <li key={layer} class={verdict}>
              <span>{layer}</span>
              <Badge tone={verdict === "fired" ? decision!.action : VERDICTS[verdict][0]}>{VERDICTS[verdict][1]}</Badge>
              {violations.map(({ rule, message }) => (
                <p key={rule}>
                  <code>{rule}</code> <Literal text={message} />
                </p>
              ))}
            </li>
          ))}
        </ol>
      )}
      {decision?.action === "allow" && (
        <>
          <h2>What the tool gets</h2>
          <Masked text={JSON.stringify(decision.input, null, 2)} />
        </>
      )}
    </Card>
  );
}
