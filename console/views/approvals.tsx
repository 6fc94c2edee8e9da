import { useRef, useState } from "preact/hooks";
import { request, type WaitingCall } from "../api.ts";
import { linkTo } from "../location.ts";
import { Badge, Card, Empty, Heading, Literal, Masked, Problem, RunLink, type ViewProps } from "../parts/basics.tsx";
import { Facts, Reasons } from "../parts/event.tsx";

export function Approvals({ status: { data, refresh } }: ViewProps) {
  const [name, setName] = useState(localStorage.getItem("name") ?? "");
  const [outcome, setOutcome] = useState<{ done?: string; error?: string }>({});
  // A call that is gone keeps its place, or the next one would slide under a pointer that was about to click.
  const shown = useRef(new Map<string, WaitingCall>()).current;
  const nameField = useRef<HTMLInputElement>(null);
  const waiting = new Set(data?.waiting.map(({ id }) => id));
  if (waiting.size === 0) shown.clear();
  for (const call of data?.waiting ?? []) shown.set(call.id, call);

  const answer = async ({ id }: WaitingCall, approved: boolean) => {
    if (!nameField.current!.reportValidity()) return;
    localStorage.setItem("name", name);
    setOutcome(
      await request("answer", { id, approved, by: name.trim() }).then(
        () => ({ done: approved ? "Approved. The call runs once." : "Rejected." }),
        (error: Error) => ({ error: error.message }),
      ),
    );
    refresh();
  };

  return (
    <>
      <Heading title="Approvals" lead="Calls that wait for a person. An approval is for that exact call, once.">
        <label class="inline">
          Your name
          <input
            ref={nameField}
            value={name}
            required
            maxLength={100}
            onInput={({ currentTarget }) => setName(currentTarget.value)}
          />
        </label>
      </Heading>
      <Problem message={outcome.error} />
      {data && waiting.size === 0 && <NoneWaiting waits={data.waits} />}
      {[...shown.values()].map((call) => (
        <Question
          key={call.id}
          call={call}
          now={data!.now}
          isOpen={waiting.has(call.id)}
          onAnswer={(approved) => answer(call, approved)}
        />
      ))}
      <p class="muted" role="status">
        {outcome.done}
      </p>
    </>
  );
}

function NoneWaiting({ waits }: { waits: boolean }) {
  return waits ? (
    <Empty title="No call is waiting">
      <p>New ones appear here by themselves.</p>
      <a href={linkTo("decisions", { type: "approval" })}>See earlier approvals</a>
    </Empty>
  ) : (
    <Empty title="Calls do not wait">
      <p>A call that needs approval is refused at once. To hold it here until someone answers, add to the policy:</p>
      <pre>{"approvals:\n  wait: true"}</pre>
    </Empty>
  );
}

interface QuestionProps {
  call: WaitingCall;
  now: number;
  isOpen: boolean;
  onAnswer: (approved: boolean) => void;
}

function Question({ call, now, isOpen, onAnswer }: QuestionProps) {
  const seconds = Math.max(Math.round((call.expiresAt - now) / 1000), 0);
  const left = seconds < 120 ? `${seconds} s left` : `${Math.floor(seconds / 60)} min left`;
  const title = (
    <code class="tool">
      <Literal text={call.tool} />
    </code>
  );
  return (
    <Card title={title} aside={<Badge tone={isOpen ? "ask" : "plain"}>{isOpen ? left : "no longer waiting"}</Badge>}>
      <Reasons reasons={call.violations} />
      {Object.entries(call.domains ?? {}).map(([masked, domain]) => (
        <p key={masked}>
          <code class="placeholder">{masked}</code> is an address at{" "}
          <strong>
            <Literal text={domain} />
          </strong>
        </p>
      ))}
      <Masked text={JSON.stringify(call.input ?? {}, null, 2)} />
      <footer class="answer">
        <Facts facts={{ Run: <RunLink run={call.runId} scope={call.scope} />, Agent: call.agentId, Key: call.scope }} />
        <button type="button" disabled={!isOpen} onClick={() => onAnswer(false)}>
          Reject
        </button>
        <button type="button" disabled={!isOpen} class="primary" onClick={() => onAnswer(true)}>
          Approve
        </button>
      </footer>
    </Card>
  );
}
