import type { ComponentChildren } from "preact";
import type { Loaded, Status } from "../api.ts";
import { linkTo, type Parameters } from "../location.ts";

export interface ViewProps {
  parameters: Parameters;
  status: Loaded<Status>;
}

interface Parent {
  children?: ComponentChildren;
}

export type Tone = "allow" | "ask" | "deny" | "shadow" | "plain";

export const number = (value: number): string => value.toLocaleString("en");

export function Badge({ tone, children }: Parent & { tone: Tone }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Verdict({ action, wouldBe }: { action: "allow" | "ask" | "deny"; wouldBe?: string }) {
  return wouldBe ? <Badge tone="shadow">would {wouldBe}</Badge> : <Badge tone={action}>{action}</Badge>;
}

export function Heading({ title, lead, children }: Parent & { title: ComponentChildren; lead: string }) {
  return (
    <header class="heading">
      <div>
        <h1>{title}</h1>
        <p>{lead}</p>
      </div>
      {children}
    </header>
  );
}

export function Card({ title, aside, children }: Parent & { title: ComponentChildren; aside?: ComponentChildren }) {
  return (
    <section class="card">
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: Parent & { title: string }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function NoTraffic({ title }: { title: string }) {
  return (
    <Empty title={title}>
      <p>Point a client at this gateway, or send it a tool call to judge:</p>
      <pre>{`curl ${new URL("../sallyport/v1/inspect", location.href)} \\\n  -d '{"tool": "shell", "input": {"command": "git push --force"}}'`}</pre>
    </Empty>
  );
}

export function Problem({ message }: { message: string | undefined }) {
  return message === undefined ? null : (
    <p class="problem" role="alert">
      {message}
    </p>
  );
}

/** Shows what has loaded, and above it why the latest try failed. */
export function Await<Data>({ of, children }: { of: Loaded<Data>; children: (data: Data) => ComponentChildren }) {
  return (
    <>
      <Problem message={of.error} />
      {of.data === undefined ? of.error === undefined && <p class="muted">Loading…</p> : children(of.data)}
    </>
  );
}

/** For anything that a model or a caller wrote. Characters that would hide or reorder text are spelled out. */
export function Literal({ text = "" }: { text: string | undefined }) {
  return (
    <bdi>
      {text
        .split(/([^\P{Cc}\n\t]|\p{Cf})/u)
        .map((part, index) =>
          index % 2 === 0 ? (
            part
          ) : (
            <span class="hidden-character">U+{part.codePointAt(0)!.toString(16).toUpperCase()}</span>
          ),
        )}
    </bdi>
  );
}

/** Text with its placeholders picked out. */
export function Masked({ text }: { text: string }) {
  return (
    <pre class="text">
      {text
        .split(/(\[[A-Z][A-Z\d_]{1,60}(?:_[\da-f]{10,})?\])/)
        .map((part, index) => (index % 2 === 0 ? <Literal text={part} /> : <span class="placeholder">{part}</span>))}
    </pre>
  );
}

export function RunLink({ run, scope }: { run: string; scope: string | undefined }) {
  return (
    <a href={linkTo("run", { run, key: scope })}>
      <Literal text={run} />
    </a>
  );
}

const RANGES = { hour: "1 hour", day: "24 hours", week: "7 days", month: "30 days" };

export function RangePicker({ view, range }: { view: string; range: string }) {
  return (
    <nav class="segments" aria-label="Period">
      {Object.entries(RANGES).map(([each, label]) => (
        <a key={each} href={linkTo(view, { range: each })} aria-current={each === range}>
          {label}
        </a>
      ))}
    </nav>
  );
}
