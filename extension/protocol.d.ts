// Generated from the protocol crate by `UPDATE_EXPECT=1 cargo test --release -p lopper --lib bundle`.

export type Action = { "action": "open", url: string, } | { "action": "click", ref: Ref, } | { "action": "double_click", ref: Ref, } | { "action": "hover", ref: Ref, } | { "action": "fill", ref: Ref, text: string, } | { "action": "fill_form", fields: Array<Field>, } | { "action": "type", text: string, ref: Ref | null, } | { "action": "select", ref: Ref, options: Array<string>, } | { "action": "check", ref: Ref, } | { "action": "uncheck", ref: Ref, } | { "action": "press", key: string, ref: Ref | null, } | { "action": "scroll", direction: Direction, ref: Ref | null, } | { "action": "drag", ref: Ref, to: Ref, } | { "action": "upload", ref: Ref, files: Array<string>, } | { "action": "wait", text: string, gone: boolean, seconds: number | null, } | { "action": "back" } | { "action": "forward" } | { "action": "reload" } | { "action": "new_tab", url: string, window: boolean, } | { "action": "switch_tab", id: number, } | { "action": "close_tab", id: number | null, };

export type Answer = "once" | "always" | "no" | "never";

export type Caller = { version: string, interface: Interface, name: string, tab: number | null, yes: boolean, attended: boolean, text_only: boolean, accept: string | null, model: string | null, secrets: { [key in string]: Secret }, };

export type Command = { "snapshot": View } | { "read": Reading } | { "table": Tabling } | "tabs" | { "act": Action } | { "step": Task } | { "run": Task } | "stop" | "status";

export type Direction = "up" | "down" | "left" | "right";

export type Event = { "is": "request_started", id: string, url: string, } | { "is": "request_ended", id: string, status: number, retry_after: string | null, } | { "is": "navigating", top: boolean, } | { "is": "redirected", url: string, } | { "is": "committed", top: boolean, } | { "is": "parsed", top: boolean, } | { "is": "loaded", top: boolean, } | { "is": "navigation_failed", top: boolean, error: string, } | { "is": "moved", top: boolean, } | { "is": "opened", child: number, } | { "is": "download", id: number, path: string, state: string, referrer: string, } | { "is": "closed" };

export type Exit = "ok" | "failed" | "usage" | "no_browser" | "needs_user";

export type Failure = { exit: Exit, message: string, };

export type Field = { ref: Ref, text: string, };

export type Frame = { id: number, parent: number | null, url: string, };

export type FromExtension = { "type": "hello" } & Hello | { "type": "reply", id: number, value?: unknown, error?: string, } | { "type": "event", tab: number, event: Event, } | { "type": "popup", id: number, request: Request, } | { "type": "answer", question: number, answer: Answer, };

export type Hello = { version: string, browser: string, profile: string, launched: boolean, headless: boolean, };

export type Interface = "cli" | "mcp" | "popup";

export type Order = { "do": "tabs" } | { "do": "watch", tab: number, } | { "do": "call", tab: number, frame: number, call: unknown, } | { "do": "hook", tab: number, frame: number, channel: string, accept: string | null, } | { "do": "navigate", tab: number, url: string, } | { "do": "back", tab: number, } | { "do": "forward", tab: number, } | { "do": "reload", tab: number, } | { "do": "create", opener: number | null, active: boolean, window: boolean, } | { "do": "capture", tab: number, } | { "do": "develop", size: [number, number], masks: Array<[number, number, number, number]>, } | { "do": "restart" } | { "do": "activate", tab: number, } | { "do": "close", tab: number, };

export type Progress = { "note": string } | { "download": { what: string, done: number, total: number, } } | { "step": StepReport };

export type Question = { id: number, kind: QuestionKind, title: string, detail: string, seconds: number, };

export type QuestionKind = "site" | "confirm" | "human_check";

export type Reading = { pages: number | null, scroll: boolean, urls: boolean, };

export type Ref = number;

export type Request = { command: Command, caller: Caller, };

export type RunReport = { status: Status, answer?: string | null, evidence?: string | null, reason?: string | null, steps: Array<StepReport>, tab?: number | null, };

export type Secret = string;

export type Status = "done" | "gave_up" | "needs_user" | "failed";

export type StepReport = { action: string, target?: string, prompt_tokens: number, evaluated_tokens: number, ms: number, verdict: Verdict, reason?: string | null, changes?: string, url?: string, tab?: number | null, };

export type Tab = { id: number, url: string, title: string, active: boolean, };

export type TabState = { frames: Array<Frame>, discarded: boolean, status: number | null, posted: boolean, };

export type Tabling = { which: string | null, pages: number | null, scroll: boolean, urls: boolean, };

export type Task = { goal: string, max_steps: number | null, };

export type ToClient = { "progress": Progress } | { "question": Question } | { "done": unknown } | { "failed": Failure };

export type ToExtension = { "type": "order", id: number, order: Order, } | { "type": "part", text: string, last: boolean, } | { "type": "popup", id: number, message: ToClient, } | { "type": "activity", busy: number, questions: Array<Question>, };

export type Verdict = "ok" | "no_effect" | "failed";

export type View = { all: boolean, goal: string | null, budget: number | null, scroll: boolean, urls: boolean, attrs: boolean, };
