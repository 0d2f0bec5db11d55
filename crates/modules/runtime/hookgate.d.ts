// The API that hookgate gives to modules and plugins.
//
//     import type { HookAPI } from "../hookgate";
//
//     export default (api: HookAPI): void => {
//       api.on("tool_call", (event) => { … });
//     };

/** A module's default export. It is called once per agent session, and awaited. */
export type HookFactory = (api: HookAPI) => void | Promise<void>;

/** What a module is given. */
export interface HookAPI extends PluginAPI {
  /** Runs a program, with no shell. It resolves whatever the exit code is. */
  exec(command: string, args?: readonly string[], options?: ExecOptions): Promise<ExecResult>;
  /** Gives the model some text, with this event or the next that can carry it. Only in handlers. */
  sendMessage(message: Message, options?: { triggerTurn?: boolean; deliverAs?: "steer" | "followUp" }): void;
  /** Stores data with the session, for `ctx.sessionManager.getEntries()`. Only in handlers. */
  appendEntry(customType: string, data?: unknown): void;
  /** Does nothing: the agent's slash commands are out of hookgate's reach. */
  registerCommand(name: string, command: unknown): void;
  /** Does nothing: the agent's display is out of hookgate's reach. */
  registerMessageRenderer(customType: string, renderer: unknown): void;
  /** Does nothing. Use `on`. */
  registerFunctionHook(event: string, hook: unknown, options?: unknown): void;
  /** Does nothing. Import the package instead. */
  readonly typebox: unknown;
  /** Does nothing. Import the package instead. */
  readonly zod: unknown;
  /** Does nothing. */
  readonly pi: unknown;
}

/** What a plugin's hook is given. */
export interface PluginAPI {
  /** Registers a handler. Handlers run one at a time, in the order of their registration. */
  on<E extends keyof Events>(event: E, handler: Handler<E>, options?: HandlerOptions): void;
  /** Writes to the hook's log, which `hookgate try` and `hookgate log` show. */
  readonly logger: Record<"debug" | "info" | "warn" | "error", (...values: unknown[]) => void>;
}

export type Handler<E extends keyof Events> = (
  event: Events[E][0] & { type: E },
  ctx: HookContext,
) => Events[E][1] | void | Promise<Events[E][1] | void>;

export interface HandlerOptions {
  /** Milliseconds. A number under 100 is taken as seconds, the unit of `hooks.json`. */
  timeout?: number;
  /**
   * What a throw or a timeout does. By default it blocks on `tool_call`, `post_tool_use` and
   * `user_prompt_submit`, and the handler is skipped elsewhere.
   */
  onFailure?: "block" | "allow";
}

/** For each event, what its handler gets and what it may return. */
export interface Events {
  tool_call: [ToolCallEvent, ToolCallResult];
  tool_result: [ToolResultEvent, ToolResultChange];
  before_agent_start: [PromptEvent, PromptChange];
  agent_start: [object, undefined];
  turn_start: [{ turnIndex: number; timestamp: number }, undefined];
  /** One step of the model, with the results of its tools. It is never a stop. */
  turn_end: [
    { turnIndex: number; message: { role: string; content: unknown[] }; toolResults: unknown[] },
    undefined,
  ];
  agent_end: [AgentEndEvent, undefined];
  session_before_compact: [CompactEvent, undefined];
  session_compact: [
    { reason: string; compactionEntry: { summary: string }; fromExtension: false },
    undefined,
  ];
  session_start: [{ reason: string }, undefined];
  session_shutdown: [{ reason: string }, undefined];

  // Events that Gajae-Code does not have.
  permission_request: [ToolCallEvent, undefined];
  notification: [{ reason: string; title?: string; message?: string }, undefined];
  subagent_start: [SubagentEvent, undefined];
  subagent_stop: [SubagentEvent, undefined];
  stop_failure: [{ reason: string; details?: string }, undefined];

  // hookgate's own names for the same events. Two of them can do more.
  pre_tool_use: Events["tool_call"];
  post_tool_use: [ToolResultEvent, ToolResultChange & Block];
  user_prompt_submit: [PromptEvent, PromptChange & Block & { prompt?: string }];
  stop: Events["agent_end"];
  pre_compact: Events["session_before_compact"];
  post_compact: Events["session_compact"];
}

export interface ToolCallEvent {
  /** `bash`, `read`, `write`, `edit`, `search`, `find`, or the agent's own name for another tool. */
  toolName: string;
  toolCallId: string;
  /** The arguments. Before the tool runs, changing them rewrites the call. */
  input: ToolInput;
  /** The commands that a shell line would run, those inside `sudo`, `sh -c` or `$(…)` included. */
  readonly commands: Commands;
  /** The absolute paths that the call reads and writes. */
  readonly paths: Paths;
}

/** The arguments of the common tools. Each tool has only its own. */
export interface ToolInput {
  /** `bash` */
  command?: string;
  /** `read`, `write` and `edit`. Always absolute. */
  path?: string;
  /** `write` */
  content?: string;
  /** `edit` */
  edits?: { old_text: string; new_text: string; all?: boolean }[];
  [name: string]: unknown;
}

/** The commands of a line, in the order in which they would start. Every branch is listed. */
export interface Commands extends Array<Command> {
  /** The first parts of the line that were not understood. If there are any, the list may be incomplete. */
  unclear: Unclear[];
}

export interface Unclear {
  /**
   * - `syntax`: the syntax is wrong
   * - `construct`: a function, arithmetic, `case` or the like
   * - `substitution`: a command's output becomes part of another
   * - `value`: a variable's value is not known
   * - `code`: code is run whose text is not known, as by `curl … | sh`
   * - `dialect`: it is PowerShell or `cmd`
   */
  why: "syntax" | "construct" | "substitution" | "value" | "code" | "dialect";
  /** The start of that part's text. */
  source: string;
}

/** One program that a line starts. In all its text, `…` stands for what only running the line could tell. */
export interface Command {
  /** The plain name: `git` for `/usr/bin/git`. Empty if only running the line could tell. */
  program: string;
  /** The first word after its global options: `push` for `git -C . push`. Null unless it is known to have subcommands. */
  subcommand: string | null;
  /** All the words after the program, without their quotes. */
  args: string[];
  /** The folder that it runs in. */
  cwd: string;
  /** The variables that the line sets for it, without those that it inherits from the agent. */
  env: Record<string, string | undefined>;
  /** What a pipe, a here-document or a redirection feeds it. Null if there is none. */
  stdin: string | null;
  /** Where it runs: on this machine, in a container (`docker exec`) or on another host (`ssh`). */
  place: "here" | "container" | "host";
}

export interface Paths {
  reads: string[];
  /** Deleting, moving away and changing a mode count as writes. */
  writes: string[];
}

export interface Block {
  block?: boolean;
  /** Shown to the model and to the user. */
  reason?: string;
}

export interface ToolCallResult extends Block {
  /** Let the user decide. */
  ask?: boolean;
}

export type Content = { type: "text"; text: string } | { type: "image"; data: string; mimeType: string };

export interface ToolResultEvent extends ToolCallEvent {
  content: Content[];
  details: unknown;
  isError: boolean;
}

/** Each field that is given replaces the old one, and the next handler sees it. */
export interface ToolResultChange {
  content?: Content[];
  details?: unknown;
  isError?: boolean;
}

export interface PromptEvent {
  prompt: string;
  /** Empty where the agent does not reveal it. */
  systemPrompt: string[];
}

export interface PromptChange {
  message?: Message;
  systemPrompt?: string | string[];
}

export interface Message {
  customType?: string;
  content: string | Content[];
  /** Show it to the user too. */
  display?: boolean;
  details?: unknown;
  attribution?: string;
}

export interface AgentEndEvent {
  /** The model's last message, where the agent tells it. */
  messages: { role: "assistant"; content: Content[] }[];
  stopReason: string;
}

export interface SubagentEvent {
  agentType: string;
  agentId?: string;
  /** At its stop, its last message, where the agent tells it. */
  messages: AgentEndEvent["messages"];
}

export interface CompactEvent {
  customInstructions?: string;
  preparation: object;
  branchEntries: Entry[];
  readonly signal: AbortSignal;
}

export interface HookContext {
  /** The folder that the agent's tools work in now. */
  readonly cwd: string;
  /** Whether a dialog can reach the user: in an agent that embeds hookgate, or on `tool_call` as an ask. */
  readonly hasUI: boolean;
  readonly ui: UI;
  readonly sessionManager: SessionManager;
  /** The model, where the agent tells it. */
  readonly model: { id: string } | undefined;
  /** Does nothing. */
  readonly modelRegistry: unknown;
  isIdle(): boolean;
  hasQueuedMessages(): boolean;
  /** Asks the agent to end its turn. Before a tool, it blocks the call too. */
  abort(): void;
}

export interface UI {
  /** Tells the user something, under every agent. */
  notify(message: string, level?: "info" | "warning" | "error"): void;
  /** False without a UI. If a `tool_call` handler then blocks, the user is asked with this text. */
  confirm(title: string, message?: string): Promise<boolean>;
  /** Like `confirm`. Its no is an option such as "No" or "Cancel" where the agent can ask, and else undefined. */
  select(title: string, options: readonly string[]): Promise<string | undefined>;
  /** Undefined without a UI. */
  input(title: string, placeholder?: string): Promise<string | undefined>;

  // These do nothing.
  editor(title: string, prefill?: string, options?: unknown): Promise<undefined>;
  custom(factory: unknown): Promise<undefined>;
  getEditorText(): string;
  setEditorText(text: string): void;
  setStatus(key: string, text?: string): void;
  readonly theme: unknown;
}

/** What `appendEntry` stored. */
export interface Entry {
  type: "custom";
  id: string;
  parentId: string | null;
  timestamp: string;
  customType: string;
  data?: unknown;
}

/** The session. Its entries are those of `appendEntry`, and not the agent's transcript. */
export interface SessionManager {
  getCwd(): string;
  getSessionId(): string;
  /** The agent's transcript, in the agent's own format. */
  getSessionFile(): string | undefined;
  getSessionDir(): string | undefined;
  getHeader(): { type: "session"; id: string; cwd: string };
  getEntries(): Entry[];
  getBranch(): Entry[];
  getEntry(id: string): Entry | undefined;
  getLeafEntry(): Entry | undefined;
  getLeafId(): string | null;

  // These know nothing.
  getSessionName(): undefined;
  getArtifactsDir(): null;
  getArtifactPath(id: string): Promise<null>;
  getLabel(id: string): undefined;
  getTree(): never[];
  getUsageStatistics(): Record<string, number>;
}

export interface ExecOptions {
  /** By default the folder that the agent's tools work in. */
  cwd?: string;
  /** Milliseconds, after which the program is terminated and, a second later, killed. */
  timeout?: number;
  signal?: AbortSignal;
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  /** 128 and the signal's number for a program that a signal ended, so never 0. */
  code: number;
  /** Whether `timeout` or `signal` ended it. */
  killed: boolean;
}
