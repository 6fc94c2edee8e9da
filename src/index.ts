export type { ToolCoverage } from "./airlock/airlock.ts";
export type {
  Action,
  Approval,
  Decision,
  Layer,
  Level,
  Outcome,
  PastCall,
  ToolCall,
  ToolDefinition,
  Violation,
} from "./core/decision.ts";
export { type ErrorCode, SallyportError } from "./core/errors.ts";
export type { Direction, Finding, FindingKind, Role } from "./core/finding.ts";
export { MemoryStore } from "./core/memory-store.ts";
export { type GuardEvent, type Observer, observeAll } from "./core/observer.ts";
export type { ScanContext, Scanner, ScannerReport, ScanResult, Verdict } from "./core/scanning.ts";
export type { RecordKey, RecordKind, Store, StoredRecord } from "./core/store.ts";
export type { ApprovalRequest, Approver, Resolution } from "./guard/approvals.ts";
export { createGuard, type Guard, type GuardOptions, type GuardStats } from "./guard/guard.ts";
export { guardMiddleware, type Protocol } from "./guard/guard-middleware.ts";
export { type CallContext, type Middleware, type Model, type WrappedModel, wrapModel } from "./guard/middleware.ts";
export type { InputOptions, OutputOptions, Run, RunOptions, SavedRun, TextFormat } from "./guard/run.ts";
export type { TextStream } from "./guard/text-stream.ts";
export { tierMiddleware } from "./guard/tier-middleware.ts";
export { type GuardedTool, ToolRefusedError } from "./guard/wrap-tool.ts";
export { PolicyError } from "./policy/problems.ts";
export type { Policy, PresetName, ResolvedPolicy } from "./policy/schema.ts";
export { chatCompletions } from "./protocols/chat-completions/index.ts";
export { anthropicMessages } from "./protocols/messages/index.ts";
export { plainText } from "./protocols/plain-text.ts";
export { openaiResponses } from "./protocols/responses/index.ts";
export { checkTiers, type Tier, type TieredModel, type TierRequest, type TierVerdict } from "./routing/tiers.ts";
export type { PiiType } from "./text/pii/types.ts";
