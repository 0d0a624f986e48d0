// The methods of a TestDriver client: where in the test each is called, and a record of each that is no input.

import { callerLocations, isCalledByUser } from "../record/callers.js";
import type { Recorder } from "../record/recorder.js";
import { type CallResult, spy } from "../record/spy.js";
import { type Client, type Fields, fieldsOf, settingsIn } from "./client.js";

interface Meaning {
  /** An input has none. It is recorded when it reaches the sandbox. */
  kind?: "read" | "assert" | "sleep" | "wait" | "group" | "other";
  /** For one that retries or sleeps: for how long, unless it is told. */
  limitMs?: number;
  retries?: boolean;
  /** What it asks of TestDriver's server about each screenshot, where that cannot be overheard. */
  looksUp?: "find" | "assert";
}

const MEANINGS: Record<string, Meaning> = {
  click: {},
  hover: {},
  type: {},
  pressKeys: {},
  scroll: {},
  focusApplication: {},
  exec: {},
  find: { kind: "read", retries: true, limitMs: 10_000 },
  findAll: { kind: "read" },
  extract: { kind: "read" },
  parse: { kind: "read" },
  screenshot: { kind: "read" },
  matchImage: { kind: "read" },
  hoverImage: { kind: "read", looksUp: "find" },
  hoverText: { kind: "read", retries: true, limitMs: 5000, looksUp: "find" },
  scrollUntilText: { kind: "read", retries: true, looksUp: "find" },
  scrollUntilImage: { kind: "read", retries: true, looksUp: "assert" },
  assert: { kind: "assert" },
  wait: { kind: "sleep", limitMs: 3000 },
  waitForText: { kind: "wait", retries: true, limitMs: 5000, looksUp: "find" },
  waitForImage: { kind: "wait", retries: true, limitMs: 10_000, looksUp: "assert" },
  act: { kind: "group" },
};

export interface Call extends Meaning {
  command: string;
  t: number;
  /** It may hold secrets. */
  description?: string;
  /** Each `file:line` that led to it, the nearest first. */
  places: string[];
  options?: Fields;
  /** When its first screenshot was taken. */
  lookedAt?: number;
}

export class Calls {
  /** It stays when it has ended, as an element's click passes through none of the client's methods. */
  latest: Call | undefined;
  readonly #running = new Set<Call>();
  #automaticScreenshots = 0;

  constructor(private readonly recorder: Recorder) {}

  get running(): Call | undefined {
    return this.latest && this.#running.has(this.latest) ? this.latest : undefined;
  }

  attach(client: Client): void {
    for (const [command, meaning] of Object.entries(MEANINGS))
      spy(client, command, (args) => this.#onCall(command, meaning, args));
    spy(client, "_saveAutoScreenshot", () => {
      this.#automaticScreenshots++;
      return () => void this.#automaticScreenshots--;
    });
    this.recorder.onStop.push(() => {
      for (const call of this.#running) {
        this.#write(call, {});
        this.recorder.failures.stepNeverEnded({ t: call.t, location: call.places[0] });
      }
    });
  }

  /** The SDK took a screenshot. */
  looked(t: number): void {
    if (this.running && this.#automaticScreenshots === 0) this.running.lookedAt ??= t;
  }

  #onCall(command: string, meaning: Meaning, args: unknown[]): (result: CallResult) => void {
    const { recorder } = this;
    const [first, second] = args;
    const given = { ...fieldsOf(first), ...fieldsOf(second) };
    const description = [first, given.description, given.text, given.language].find(
      (it) => typeof it === "string",
    );
    const timeout = given.timeout ?? (command.startsWith("wait") ? args.find(Number.isFinite) : undefined);
    const limitMs = meaning.limitMs && (typeof timeout === "number" ? timeout : meaning.limitMs);
    const call: Call = {
      ...meaning,
      // The SDK runs scripts of its own to set a sandbox up, and then polls with more of them.
      ...(command === "exec" && !isCalledByUser() ? { kind: "other" } : {}),
      command,
      t: recorder.time(),
      description,
      places: callerLocations(),
      options: settingsIn(second),
      limitMs,
      retries: meaning.retries && limitMs !== 0,
    };
    this.#running.add((this.latest = call));
    return ({ value, error }) => {
      this.#running.delete(call);
      const isMissing = command === "find" && !error && !(value as { found(): boolean }).found();
      const failure = isMissing ? `Not found: ${description}` : error;
      const found = command === "findAll" && Array.isArray(value) ? value.length : undefined;
      this.#write(call, { end: recorder.time(), passed: failure === undefined, found });
      if (call.kind || failure) recorder.failures.stepEnded({ t: call.t, location: call.places[0] }, failure);
    };
  }

  #write({ kind, command, t, description, places, retries, limitMs, lookedAt }: Call, outcome: Fields): void {
    if (!kind) return;
    const [location, ...callers] = places;
    // A task may spell out a password that is never typed.
    const label = kind === "group" ? undefined : description && this.recorder.scrub(description);
    const moment = kind === "other" ? { at: t, changes: true } : { at: retries ? undefined : lookedAt };
    this.recorder.write({
      type: "call",
      t,
      kind,
      command,
      label,
      location,
      callers,
      retries,
      limitMs,
      ...moment,
      ...outcome,
    });
  }
}
