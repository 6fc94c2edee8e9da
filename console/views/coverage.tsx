import { type Coverage, usePolling } from "../api.ts";
import { Await, Badge, Heading, Literal, NoTraffic, number } from "../parts/basics.tsx";

const TONES = { enforce: "allow", shadow: "shadow", unarmed: "ask", off: "plain" } as const;

export function CoverageView() {
  const coverage = usePolling<Coverage>("coverage", 5000);
  return (
    <>
      <Heading
        title="Coverage"
        lead="Which layers judge each tool that the policy lists, or that was called in the last 7 days."
      />
      <Await of={coverage}>
        {({ tools }) => (tools.length === 0 ? <NoTraffic title="No tools yet" /> : <Table tools={tools} />)}
      </Await>
    </>
  );
}

function Table({ tools }: Coverage) {
  return (
    <>
      <div class="card list">
        <table>
          <thead>
            <tr>
              {["Tool", "Calls", ...Object.keys(tools[0]!.layers)].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {tools.map(({ tool, calls, layers }) => (
              <tr key={tool}>
                <th scope="row">
                  <code>
                    <Literal text={tool} />
                  </code>
                </th>
                <td>{number(calls)}</td>
                {Object.entries(layers).map(([layer, mode]) => (
                  <td key={layer}>
                    <Badge tone={TONES[mode]}>{mode}</Badge>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="muted">
        A layer is unarmed if some call lacked what it needs. For schema-drift, declare the tool with a schema. For
        behavioral-drift, send the header <code>x-sallyport-agent</code>.
      </p>
    </>
  );
}
