import { parentPort, workerData } from "node:worker_threads";
import type { SallyportError } from "../core/errors.ts";
import { AuditReader } from "./reader.ts";
import type { Answer, Order, WorkerSetting } from "./thread.ts";
import { AuditWriter } from "./writer.ts";

const { role, address } = workerData as WorkerSetting;
const tables = role === "writer" ? new AuditWriter(address) : new AuditReader(address);

parentPort!.on("message", async ({ id, method, args }: Order) => {
  const answer: Answer = { id };
  try {
    answer.result = await Reflect.apply(Reflect.get(tables, method), tables, args);
  } catch (error) {
    const { code, message } = error as SallyportError;
    answer.error = { code, message };
  }
  parentPort!.postMessage(answer);
});
