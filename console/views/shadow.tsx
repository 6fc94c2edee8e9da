import { useState } from "preact/hooks";
import { type ShadowCase, usePolling } from "../api.ts";
import { linkTo } from "../location.ts";
import { Await, Badge, Empty, Heading, Literal, number, RangePicker, type ViewProps } from "../parts/basics.tsx";

export function Shadow({ parameters: { range = "week" }, status }: ViewProps) {
  const report = usePolling<{ cases: ShadowCase[] }>(`shadow?${new URLSearchParams({ range })}`, 5000);
  const empty =
    status.data?.mode === "shadow" ? (
      <Empty title="Nothing would have been held">
        <p>
          Once real work has passed through, set <code>mode: enforce</code>.
        </p>
      </Empty>
    ) : (
      <Empty title="The policy is enforced">
        <p>To see what it would hold without holding it, run:</p>
        <pre>sallyport serve --shadow</pre>
      </Empty>
    );
  return (
    <>
      <Heading
        title="Shadow report"
        lead="What enforcing the policy would have held. Allow what is ordinary work, then enforce."
      >
        <RangePicker view="shadow" range={range} />
      </Heading>
      <Await of={report}>
        {({ cases }) =>
          cases.length === 0
            ? empty
            : cases.map((each) => <Case key={`${each.rule} ${each.tool} ${each.host}`} {...each} />)
        }
      </Await>
    </>
  );
}

function Case({ layer, rule, tool, count, problem, allow, isBroad }: ShadowCase) {
  const [isCopied, setCopied] = useState(false);
  return (
    <article class="card case">
      <div>
        <h2>
          <Badge tone="shadow">{number(count)}×</Badge>{" "}
          <code>
            {layer}: {rule}
          </code>
        </h2>
        <p>
          <Literal text={problem} />
        </p>
        <a href={linkTo("decisions", tool ? { tool } : { rule })}>
          {tool ? ["Calls of ", <Literal key="tool" text={tool} />] : "See them"}
        </a>
      </div>
      {allow === undefined ? (
        <p class="muted">No setting allows this.</p>
      ) : (
        <div>
          <header>
            <span class="muted">{isBroad ? "To lift this rule everywhere" : "To allow this case"}</span>
            {navigator.clipboard && (
              <button
                type="button"
                class="quiet"
                onClick={() => navigator.clipboard.writeText(allow).then(() => setCopied(true))}
              >
                {isCopied ? "Copied" : "Copy"}
              </button>
            )}
          </header>
          <pre class="text">{allow}</pre>
        </div>
      )}
    </article>
  );
}
