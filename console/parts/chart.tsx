import { number } from "./basics.tsx";

export interface Series {
  readonly name: string;
  /** A class that sets the colour. */
  readonly colour: string;
  readonly values: readonly number[];
}

interface ChartProps {
  title: string;
  /** One for each bar. */
  labels: readonly string[];
  series: readonly Series[];
}

const LABELS_SHOWN = 6;

/** An even number at or above the value, with one or two digits that count. */
function roundUp(value: number): number {
  const step = 2 * 10 ** Math.max(Math.floor(Math.log10(value / 2)), 0);
  return Math.ceil(value / step) * step;
}

export function StackedBars({ title, labels, series }: ChartProps) {
  const totals = labels.map((_, bar) => series.reduce((sum, { values }) => sum + values[bar]!, 0));
  const top = roundUp(Math.max(...totals, 2));
  const every = Math.ceil(labels.length / LABELS_SHOWN);
  const describe = (bar: number) =>
    [labels[bar], ...series.flatMap(({ name, values }) => (values[bar] ? `${name}: ${number(values[bar])}` : []))].join(
      "\n",
    );
  return (
    <div class="chart" role="img" aria-label={`${title}: ${number(totals.reduce((a, b) => a + b))} in all`}>
      <div class="scale">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{value.toLocaleString("en", { notation: "compact" })}</span>
        ))}
      </div>
      <div class="bars">
        {labels.map((label, bar) => (
          <div key={label} class="bar" title={describe(bar)}>
            {series.map(({ name, colour, values }) => (
              <i key={name} class={colour} style={{ height: `${(100 * values[bar]!) / top}%` }} />
            ))}
            {(labels.length - 1 - bar) % every === 0 && <span>{label}</span>}
          </div>
        ))}
      </div>
    </div>
  );
}
