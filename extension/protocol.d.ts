// Generated from the protocol crate by `UPDATE_EXPECT=1 cargo test --release -p lopper --lib bundle`.

export type Action = { "action": "open", url: string, } | { "action": "click", ref: Ref, } | { "action": "double_click", ref: Ref, } | { "action": "hover", ref: Ref, } | { "action": "fill", ref: Ref, text: string, } | { "action": "fill_form", fields: Array<Field>, } | { "action": "type", text: string, ref: Ref | null, } | { "action": "select", ref: Ref, options: Array<string>, } | { "action": "check", ref: Ref, } | { "action": "uncheck", ref: Ref, } | { "action": "press", key: string, ref: Ref | null, } | { "action": "scroll", direction: Direction, ref: Ref | null, } | { "action": "drag", ref: Ref, to: Ref, } | { "action": "upload", ref: Ref, files: Array<string>, } | { "action": "wait", text: string, gone: boolean, seconds: number | null, } | { "action": "back" } | { "action": "forward" } | { "action": "reload" } | { "action": "new_tab", url: string, window: boolean, } | { "action": "switch_tab", id: number, } | { "action": "close_tab", id: number | null, };

export type Aim = { part: number, purpose: Purpose, value: number | null, words: Array<string>, };

export type Answer = "once" | "always" | "no" | "never";

export type Ask = { "for": "page", url: string, want: PageAsk, } | { "for": "leave" } | { "for": "preferences", change: Preference | null, } | { "for": "download", preset: string | null, } | { "for": "run", id: string | null, tab: number | null, } | { "for": "runs" } | { "for": "clear_runs" } | { "for": "start", goal: string, stepping: boolean, } | { "for": "pace", pace: Pace, } | { "for": "controls", step: StepId, search: string, } | { "for": "retry", step: StepId, goal: string, template: string, options: Options, } | { "for": "template", save: string | null, } | { "for": "teach", step: StepId, node: number | null, };

export type Caller = { version: string, interface: Interface, name: string, tab: number | null, yes: boolean, attended: boolean, text_only: boolean, accept: string | null, model: string | null, secrets: { [key in string]: Secret }, };

export type Candidate = { node: number, label: string, ranker: number, model: number | null, score: number, chosen: boolean, };

export type Choice = { "kind": "act", action: Action, target: string, aim: Aim, } | { "kind": "done", answer: string | null, evidence: string, } | { "kind": "give_up", reason: string, } | { "kind": "log_in" };

export type Command = { "snapshot": View } | { "read": Reading } | { "table": Tabling } | "tabs" | { "act": Action } | { "step": Task } | { "run": Task } | { "popup": Ask } | "stop" | "status";

export type Control = { node: number, label: string, mark: Mark, };

export type Decision = { choice: Choice, candidates: Array<Candidate>, calls: Array<ModelCall>, timings: Array<[string, number]>, };

export type Direction = "up" | "down" | "left" | "right";

export type Download = { preset: string | null, done: number, total: number, failure: string | null, };

export type Drawing = { "boxes": Array<Mark> } | { "light": Array<Mark> } | { "reveal": Array<Mark> };

export type Engine = "wasm" | "js";

export type Event = { "is": "request_started", id: string, url: string, } | { "is": "request_ended", id: string, status: number, retry_after: string | null, } | { "is": "navigating", top: boolean, } | { "is": "redirected", url: string, } | { "is": "committed", top: boolean, } | { "is": "parsed", top: boolean, } | { "is": "loaded", top: boolean, } | { "is": "navigation_failed", top: boolean, error: string, } | { "is": "moved", top: boolean, } | { "is": "opened", child: number, } | { "is": "download", id: number, path: string, state: string, referrer: string, age_ms: number, } | { "is": "closed" };

export type Exit = "ok" | "failed" | "usage" | "no_browser" | "needs_user";

export type Failure = { exit: Exit, message: string, };

export type Field = { ref: Ref, text: string, };

export type Frame = { id: number, parent: number | null, url: string, };

export type FromExtension = { "type": "hello" } & Hello | { "type": "reply", id: number, value?: unknown, error?: string, } | { "type": "event", tab: number, event: Event, } | { "type": "popup", id: number, request: Request, } | { "type": "answer", question: number, answer: Answer, } | { "type": "access", all_sites: boolean, };

export type Hello = { version: string, browser: string, profile: string, launched: boolean, headless: boolean, working: Array<WorkingTab>, };

export type Inspection = { snapshot: Snapshot, places: Array<Place>, markup_tokens: number, };

export type Interface = "cli" | "mcp" | "popup";

export type ListedRun = { id: string, goal: string, status: Status | null, };

export type Mark = { document: number, element: number, box: [number, number, number, number], label: string, };

export type ModelCall = { purpose: string, cached: string, fresh: string, branches: Array<string>, output: string, prompt_tokens: number, evaluated_tokens: number, ms: number, };

export type ModelPreset = { name: string, title: string, bytes: number, licence: string, downloaded: boolean, };

export type Options = { strategy: Strategy, budget: number | null, single: boolean, };

export type Order = { "do": "tabs" } | { "do": "watch", tab: number, } | { "do": "call", tab: number, frame: number, call: unknown, } | { "do": "hook", tab: number, frame: number, channel: string, accept: string | null, } | { "do": "navigate", tab: number, url: string, } | { "do": "back", tab: number, } | { "do": "forward", tab: number, } | { "do": "reload", tab: number, } | { "do": "create", opener: number | null, active: boolean, window: boolean, } | { "do": "capture", tab: number, } | { "do": "develop", size: [number, number], masks: Array<[number, number, number, number]>, } | { "do": "restart" } | { "do": "activate", tab: number, } | { "do": "close", tab: number, };

export type Pace = "go" | "pause" | "step";

export type PageAsk = { "to": "inspect", view: View, fresh: boolean, } | { "to": "draw", drawing: Drawing, } | { "to": "pick" } | { "to": "stop_picking" };

export type Past = { action: Action, aim: Aim, key: [number, number], mark: string, verdict: Verdict, before: number, added: Array<number>, said: string, };

export type Picked = { element: string, kept: boolean, reason: string, mark: Mark | null, node: number | null, };

export type Picking = { "is": "waiting" } | { "is": "cancelled" } | { "is": "picked" } & Picked;

export type Place = [number, number, number, number];

export type Preference = { "model": string } | { "confirm_cli": boolean } | { "site": SiteRule } | { "forget_site": string };

export type Preferences = { model: string, model_problem: string | null, presets: Array<ModelPreset>, has_encoder: boolean, download: Download | null, confirm_cli: boolean, sites: Array<SiteRule>, };

export type Progress = { "note": string } | { "download": { what: string, done: number, total: number, } } | { "step": StepReport };

export type Purpose = "use" | "place" | "assist" | "commit" | "open" | "explore" | "dismiss";

export type Question = { id: number, kind: QuestionKind, title: string, detail: string, seconds: number, };

export type QuestionKind = "site" | "confirm" | "human_check";

export type Reading = { pages: number | null, scroll: boolean, urls: boolean, };

export type Ref = number;

export type Request = { command: Command, caller: Caller, };

export type Role = "text" | "heading" | "code" | "strong" | "emphasis" | "img" | "graphic" | "iframe" | "link" | "button" | "generic" | "textbox" | "searchbox" | "spinbutton" | "slider" | "combobox" | "listbox" | "option" | "checkbox" | "radio" | "switch" | "tab" | "menuitem" | "menuitemcheckbox" | "menuitemradio" | "treeitem";

export type RunReport = { status: Status, answer?: string | null, evidence?: string | null, reason?: string | null, steps: Array<StepReport>, tab?: number | null, };

export type Secret = string;

export type ShownNode = { ref?: Ref | null, role: Role, name: string, value?: string | null, states?: Array<State>, context?: string | null, options?: Array<string>, url?: string | null, box: [number, number, number, number], };

export type ShownRun = { trace: Trace | null, live: string | null, paused: boolean, waiting: boolean, };

export type SiteRule = { name: string, allow: string, subdomains: boolean, };

export type Snapshot = { tab: number, url: string, title: string, nodes: Array<ShownNode>, text: string, stats: Stats, };

export type State = "checked" | "mixed" | "pressed" | "selected" | "current" | "expanded" | "collapsed" | "ascending" | "descending" | "disabled" | "readonly" | "required" | "invalid" | "multiple" | "multiline" | "secret" | "filled" | "focused";

export type Stats = { elements: number, kept: number, tokens: number, ms: number, engine: Engine, };

export type Status = "done" | "gave_up" | "needs_user" | "failed";

export type Step = { url: string, decision: Decision, report: StepReport | null, past: Past | null, };

export type StepId = { run: string, step: number, };

export type StepReport = { action: string, target?: string, prompt_tokens: number, evaluated_tokens: number, ms: number, verdict: Verdict, reason?: string | null, changes?: string, url?: string, tab?: number | null, };

export type Strategy = "score" | "direct";

export type Tab = { id: number, url: string, title: string, active: boolean, };

export type TabState = { frames: Array<Frame>, discarded: boolean, status: number | null, posted: boolean, };

export type Tabling = { which: string | null, pages: number | null, scroll: boolean, urls: boolean, };

export type Task = { goal: string, max_steps: number | null, strategy?: Strategy, budget?: number, };

export type Template = { text: string, default: string, };

export type ToClient = { "progress": Progress } | { "question": Question } | { "done": unknown } | { "failed": Failure };

export type ToExtension = { "type": "order", id: number, order: Order, } | { "type": "part", text: string, last: boolean, } | { "type": "popup", id: number, message: ToClient, } | { "type": "activity", busy: number, questions: Array<Question>, } | { "type": "working", tabs: Array<WorkingTab>, };

export type Trace = { version: number, id: string, goal: string, interface: Interface, tab: number, model: string, options: Options, started: number, steps: Array<Step>, report: RunReport | null, };

export type Verdict = "ok" | "no_effect" | "failed";

export type View = { all: boolean, goal: string | null, budget: number | null, scroll: boolean, urls: boolean, attrs: boolean, };

export type WorkingTab = { caller: string, tab: number, own: boolean, };
