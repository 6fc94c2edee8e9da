import type { DownloadProgress } from "../plugins/onnx/hub.ts";
import { complain } from "./status.ts";

/** Smaller files are there before a line could be read. */
const LARGE_BYTES = 5_000_000;

/** Shows a download: on one line in a terminal, and in a log with a line for each quarter. */
export function downloadReporter(): (progress: DownloadProgress) => void {
  const { stderr } = process;
  const step = stderr.isTTY ? 1 : 25;
  let shown = "";
  return ({ model, file, bytes, total, done }) => {
    if ((total ?? bytes) < LARGE_BYTES) return;
    const share =
      total === undefined
        ? ""
        : `: ${step * Math.floor((100 * bytes) / total / step)}% of ${Math.round(total / 1e6)} MB`;
    const line = `downloading ${file} of ${model}${share}`;
    if (stderr.isTTY && (done || line !== shown)) stderr.write(`\r\x1b[K${done ? "" : `sallyport: ${line}`}`);
    else if (line !== shown) complain(line);
    shown = line;
  };
}
