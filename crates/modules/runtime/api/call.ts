// One run of one handler, and the way back to the user and the model for all that modules say.

import type { Content, Message } from "../hookgate.d.ts";
import { engine, locals, type Payload } from "./engine.ts";
import type { Module } from "./module.ts";

const MAX_LOG = 16_384;
/** A handler that opens more dialogs is asking again until it gets an answer. */
const MAX_DIALOGS = 1000;

/** What a handler did besides answering. */
interface Effects {
  notices?: string[];
  context?: string[];
  abort?: boolean;
}

export class Call {
  static readonly running = new Map<number, Call>();
  /** The folder of the latest event. */
  static cwd: string | undefined;

  readonly id: number;
  readonly module: Module;
  readonly payload: Payload;
  effects?: Effects;
  /** The first dialog that was answered in the user's place, and the effects up to then. */
  #declined?: { text: string; effects: Effects };
  #dialogs = 0;
  #questions: ((answer: unknown) => void)[] | undefined;

  constructor(id: number, module: Module, payload: Payload) {
    this.id = id;
    this.module = module;
    this.payload = payload;
    Call.cwd = payload.cwd;
    Call.running.set(id, this);
  }

  get isRunning(): boolean {
    return Call.running.get(this.id) === this;
  }

  /** Puts a question to the agent's UI. The answer is undefined if there is none. */
  async ask<T>(question: object): Promise<T | undefined> {
    if (!this.payload.hasUI || !this.isRunning) return undefined;
    engine.post("question", this.id, JSON.stringify(question));
    const answer = await new Promise<unknown>((resolve) => (this.#questions ??= []).push(resolve));
    return (answer ?? undefined) as T | undefined;
  }

  /** Notes a dialog that is answered with no, and that the agent could put to the user as an ask. */
  decline(text: string): void {
    if (!this.payload.hasUI && ++this.#dialogs > MAX_DIALOGS)
      throw new Error(`nobody can answer "${text}" while a hook runs`);
    if (this.payload.canAsk)
      this.#declined ??= { text, effects: JSON.parse(JSON.stringify(this.effects ?? {})) };
  }

  answered(answer: unknown): void {
    this.#questions?.shift()?.(answer);
  }

  finish(reply: Record<string, unknown> | undefined): void {
    if (this.#declined && !reply?.error && (reply?.block || this.effects?.abort)) {
      // The user has not refused yet, so neither the block nor what followed the dialog holds.
      reply = { ...reply, block: false, ask: true, reason: this.#declined.text };
      this.effects = this.#declined.effects;
    }
    const own = locals(this.module.index);
    const isQuiet = !reply && !this.effects && !own.log;
    const json = isQuiet ? "{}" : JSON.stringify({ ...reply, ...this.effects, log: own.log || undefined });
    own.log = "";
    Call.running.delete(this.id);
    engine.post("reply", this.id, json);
  }
}

/** Sends text with `call` if that can carry it, and else leaves it for a later event. */
export function deliver(
  module: Module,
  call: Call | undefined,
  kind: "notices" | "context",
  text: string,
): void {
  const carries = call?.isRunning && (kind === "notices" ? call.payload.heard : call.payload.intercepted);
  if (carries) ((call.effects ??= {})[kind] ??= []).push(text);
  else engine.post("mail", module.index, JSON.stringify([kind === "notices" ? "user" : "model", text]));
}

export function send(module: Module, call: Call | undefined, message: Message): void {
  const text = textOf(typeof message === "string" ? message : message.content);
  deliver(module, call, "context", text);
  if (message.display) deliver(module, call, "notices", text);
}

function textOf(content: string | Content[]): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

export function log(...values: unknown[]): void {
  const { format } = engine.require("node:util") as typeof import("node:util");
  write(`${format(...values)}\n`);
}

export function write(text: string): void {
  const own = locals();
  own.log = (own.log + text).slice(-MAX_LOG);
}

/** What was thrown, and the innermost place in a module's code. The worker translates that. */
export function describe(error: unknown): string {
  try {
    const place = /(hg-\w+\.mjs)(?:\?\d+)?(:\d+:\d+)/.exec((error as Error | undefined)?.stack ?? "");
    const what = error instanceof Error || typeof error !== "object" ? String(error) : JSON.stringify(error);
    return what.slice(0, MAX_LOG) + (place ? ` (at ${place[1]}${place[2]})` : "");
  } catch {
    return "a value that cannot be shown";
  }
}
