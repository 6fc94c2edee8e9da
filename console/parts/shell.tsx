import type { ComponentType } from "preact";
import { useEffect } from "preact/hooks";
import { type Status, setToken, usePolling } from "../api.ts";
import { linkTo, type Place } from "../location.ts";
import { Approvals } from "../views/approvals.tsx";
import { CoverageView } from "../views/coverage.tsx";
import { Decisions } from "../views/decisions.tsx";
import { OverviewView } from "../views/overview.tsx";
import { Playground } from "../views/playground.tsx";
import { Shadow } from "../views/shadow.tsx";
import { Timeline } from "../views/timeline.tsx";
import { Badge, Problem, type ViewProps } from "./basics.tsx";
import { ThemeSwitch } from "./theme.tsx";

interface View {
  readonly title: string;
  readonly show: ComponentType<ViewProps>;
  /** A path on a grid of 24. A view with none is not in the menu. */
  readonly icon?: string;
}

const VIEWS = new Map<string, View>([
  ["playground", { title: "Playground", show: Playground, icon: "M9 3h6M10 3v6l-6 11h16L14 9V3M7 15h10" }],
  ["overview", { title: "Overview", show: OverviewView, icon: "M5 20v-8M12 20V4M19 20V9" }],
  ["decisions", { title: "Decisions", show: Decisions, icon: "M4 6h16M4 12h16M4 18h10" }],
  ["approvals", { title: "Approvals", show: Approvals, icon: "M4 4h16v16H4zM8 12l3 3 5-6" }],
  ["shadow", { title: "Shadow report", show: Shadow, icon: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18v18M12 9h8M12 15h8" }],
  ["coverage", { title: "Coverage", show: CoverageView, icon: "M12 3l8 3v6c0 4-3 8-8 9-5-1-8-5-8-9V6z" }],
  ["run", { title: "Run", show: Timeline }],
]);

export function Shell({ place }: { place: Place }) {
  const status = usePolling<Status>("status", 1000);
  const name = VIEWS.has(place.view) ? place.view : "playground";
  const { title, show: Show } = VIEWS.get(name)!;
  const waiting = status.data?.waiting.length ?? 0;
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ""}${title} · Sallyport`;
  }, [title, waiting]);

  return (
    <div class="shell">
      <button type="button" class="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the content
      </button>
      <aside>
        <p class="brand">
          <img src="icon.svg" alt="" /> Sallyport
        </p>
        <nav aria-label="Views">
          {[...VIEWS].map(
            ([each, { title, icon }]) =>
              icon && (
                <a key={each} href={linkTo(each)} aria-current={each === name ? "page" : undefined}>
                  <svg viewBox="0 0 24 24" aria-hidden="true">
                    <path d={icon} />
                  </svg>
                  {title}
                  {each === "approvals" && waiting > 0 && <span class="count">{waiting}</span>}
                </a>
              ),
          )}
        </nav>
        <footer>
          {status.data && (
            <p>
              <Badge tone={status.data.mode === "shadow" ? "shadow" : "allow"}>{status.data.mode} mode</Badge>
              <code title="The hash of the policy">{status.data.policy.slice(0, 8)}</code>
            </p>
          )}
          <ThemeSwitch />
          <button type="button" class="quiet" onClick={() => setToken(undefined)}>
            Sign out
          </button>
        </footer>
      </aside>
      <main tabIndex={-1}>
        <Problem message={status.error} />
        <Show parameters={place.parameters} status={status} />
      </main>
    </div>
  );
}
