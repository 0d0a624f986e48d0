// Tells the core of a test's calls as a trace would, and writes the records that it makes of them.

import type { Page } from "playwright-core";
import { PlaywrightCalls } from "../core.js";
import { locationsOf } from "../record/callers.js";
import type { Recorder, StepFields } from "../record/recorder.js";
import type { RunnerStep } from "../record/runner.js";
import type { CallResult } from "../record/spy.js";
import type { Message } from "./connection.js";
import type { Landing } from "./inputs.js";
import { idOf } from "./traffic.js";

/** Those that say what a call is. The others can hold typed text, or whole files. */
const PARAMETERS =
  "button clickCount event isNot key selector source timeout trial url waitTimeout x y".split(" ");
/** A wait for an event sends one message when it starts, and another when it ends. */
const WAIT_NOTICES = ["__waitInfo__", "waitForEventInfo"];

type Line = StepFields & { type: "action" | "call"; kind?: string };

export class Calls {
  /** The sessions that are being written. */
  readonly #recorders = new Map<Page, Recorder>();
  readonly #core = new PlaywrightCalls();
  readonly #unlanded = new Map<string, { page: Page | undefined; command: string }>();
  readonly #waits = new Map<unknown, (reply: CallResult) => void>();
  #count = 0;

  /** All share the clock, the secrets and the failures of `first`. */
  constructor(private readonly first: Recorder) {}

  get isOver(): boolean {
    return this.#recorders.size === 0;
  }

  writeTo(page: Page, recorder: Recorder): void {
    this.#recorders.set(page, recorder);
    recorder.onStop.push(() => {
      this.#recorders.delete(page);
      for (const line of JSON.parse(this.#core.unended(idOf(page), recorder.secrets)) as Line[]) {
        this.#write(recorder, line);
        if (line.kind !== "group") recorder.failures.stepNeverEnded(line);
      }
    });
  }

  onStep({ stepId: callId, category, title, stack, location }: RunnerStep): (error: unknown) => void {
    const places = locationsOf(stack ?? (location ? [location] : []));
    this.#begin({ callId, class: "Test", method: category, title, places });
    return (error) => this.#end(callId, { error });
  }

  onMessage(message: Message): void | ((reply: CallResult) => void) {
    if (!WAIT_NOTICES.includes(message.method)) return message.isInternal ? undefined : this.#start(message);
    const notice = (message.params.info ?? message.params) as Message["params"];
    if (notice.phase === "before" && !message.isInternal)
      this.#waits.set(notice.waitId, this.#start({ ...message, params: notice }));
    if (notice.phase !== "after") return;
    this.#waits.get(notice.waitId)?.({ error: notice.error });
    this.#waits.delete(notice.waitId);
  }

  /** Of calls that run at once, the oldest that fits takes it. */
  onLanding(page: Page, { at, isOf, point, box }: Landing): void {
    const [callId] = [...this.#unlanded].find(([, call]) => call.page === page && isOf(call.command)) ?? [];
    if (!callId) return;
    this.#unlanded.delete(callId);
    this.#core.add(JSON.stringify({ type: "input", callId, time: this.first.time(at), point, box }));
  }

  #start(message: Message): (reply: CallResult) => void {
    const { method, params: all, page, title, stepId, frames, timeout } = message;
    const callId = String(++this.#count);
    const selector = all.selector ?? all.source ?? Object(all.locator).selector;
    const locator = typeof selector === "string" ? page?.locator(selector).toString() : undefined;
    const params = { ...Object.fromEntries(PARAMETERS.map((name) => [name, all[name]])), locator };
    const command = this.#begin({
      callId,
      stepId,
      class: message.class,
      method,
      title,
      pageId: page && idOf(page),
      params: { ...params, timeout: timeout ?? all.timeout },
      places: locationsOf(frames ?? []),
    });
    if (command) this.#unlanded.set(callId, { page, command });
    // A background look must not straddle an input.
    const resumeSampling = command && page ? this.#recorders.get(page)?.sampler.hold() : undefined;
    return (reply) => {
      resumeSampling?.();
      this.#unlanded.delete(callId);
      this.#end(callId, reply);
    };
  }

  #begin(event: object): string | undefined {
    return this.#core.begin(JSON.stringify({ type: "before", startTime: this.first.time(), ...event }));
  }

  #end(callId: string, { value: reply, error }: CallResult): void {
    const { value, matches } = Object(reply) as Record<string, unknown>;
    const result = {
      matches,
      value: typeof value === "number" || typeof value === "boolean" ? value : undefined,
    };
    const event = {
      type: "after",
      callId,
      endTime: this.first.time(),
      result,
      error: error ? {} : undefined,
    };
    if (!this.#core.add(JSON.stringify(event))) return;
    for (const [page, recorder] of this.#recorders) {
      for (const line of JSON.parse(this.#core.records(idOf(page), recorder.secrets)) as Line[]) {
        this.#write(recorder, line);
        if (line.kind !== "group") recorder.failures.stepEnded(line, error);
      }
    }
  }

  #write(recorder: Recorder, line: Line): void {
    if (line.type === "action") recorder.action(line);
    else recorder.write(line);
    // Only a look soon after a read can show that the screen had yet to change.
    if (line.at !== undefined) recorder.sampler.stepped();
  }
}
