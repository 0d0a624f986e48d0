// Turns what a TestDriver client does into a session's records.
//
// The client's own methods tell where in the test a step is, its `commands` tell the options, and
// `sandbox.send` tells what really happened, and when.

import { checksNetwork } from "../core.js";
import type { Rect } from "../frame.js";
import { callerLocations } from "../record/callers.js";
import type { Recorder } from "../record/recorder.js";
import { type Observer, harmless, spy } from "../record/spy.js";
import type { Picture } from "../record/writer.js";
import type { Counters } from "../screen.js";
import { countersOf } from "./bytes.js";
import { Calls } from "./calls.js";
import { type Client, type Fields, fieldsOf, settingsIn } from "./client.js";
import { type Input, commandOf, inputOf } from "./inputs.js";
import { lookupCommand, lookupFields } from "./lookups.js";
import { ownRequests, screenOf } from "./screen.js";

const INPUT_COMMANDS = ["click", "hover", "type", "press-keys", "scroll", "focus-application"];
/** The SDK never waits after a script. */
const NO_WAIT = { redraw: { enabled: false } };

interface Shot {
  t: number;
  image: Picture;
}

export class Watcher {
  readonly #calls: Calls;
  /** The input command that is running. */
  #command: { t: number; variant: unknown; options?: Fields; places: string[] } | undefined;
  #found: Rect[] = [];
  #action: { id: string; t: number } | undefined;
  #shot: Shot | undefined;
  /** What the SDK's wait has seen since its last poll. */
  #seen: { image?: Picture; network?: Counters } = {};
  #endNetworkCheck: (() => void) | undefined;
  #isAssertCached = false;
  readonly #watched = new WeakSet<object>();

  constructor(
    private readonly client: Client,
    private readonly recorder: Recorder,
  ) {
    this.#calls = new Calls(recorder);
  }

  attach(): void {
    const { client, recorder } = this;
    for (const key of [client.config?.TD_API_KEY, client.sandbox.apiKey, client.options?.apiKey])
      if (typeof key === "string") recorder.secrets.credential(key);
    this.#calls.attach(client);
    spy(client.sandbox, "send", ([request]) => this.#onRequest(fieldsOf(request)));
    spy(client.system, "captureScreenPNG", () => () => void (this.#seen.image = this.#shot?.image));
    spy(client.system, "captureScreenImage", () => () => this.#onLook());
    spy(client.apiClient, "req", ([path, request]) => this.#onApiRequest(path, fieldsOf(request)));

    // Connecting replaces `commands`.
    let commands = this.#watchCommands(client.commands);
    const set = (replacement: object | null): void => void (commands = this.#watchCommands(replacement));
    Object.defineProperty(client, "commands", {
      get: () => commands,
      set,
      enumerable: true,
      configurable: true,
    });

    const on = (event: string, listener: (data: unknown) => void): unknown =>
      client.getEmitter().on(event, harmless(listener));
    on("redraw:status", (status) => this.#onPoll(fieldsOf(status)));
    on("redraw:complete", (data) => {
      recorder.waits.write({
        type: "sdk",
        t: this.#waitTime(fieldsOf(data).timeElapsed),
        event: "redraw:complete",
        data,
      });
      this.#leaveWait();
    });
    // An assertion's cache hit shows nowhere else.
    on("log:narration", (line) => (this.#isAssertCached ||= String(line).includes("⚡ cached")));
    recorder.finishBefore(client, "disconnect");
  }

  #watchCommands(commands: object | null | undefined): object | null | undefined {
    if (!commands || this.#watched.has(commands)) return commands;
    this.#watched.add(commands);
    for (const name of INPUT_COMMANDS) spy(commands, name, (args) => this.#onCommand(args));
    spy(commands, "assert", ([description, sent]) => this.#onAssert(String(description), fieldsOf(sent)));
    return commands;
  }

  #onCommand(args: unknown[]): ReturnType<Observer> {
    const given = fieldsOf(
      args.findLast((argument) => typeof argument === "object" && !Array.isArray(argument)),
    );
    const options = settingsIn(given);
    // An element's click does not pass through the client's methods, but is near its `find`.
    const [near, stack] = [this.#calls.latest?.places ?? [], callerLocations()];
    const file = near[0]?.replace(/\d+$/, "");
    const first = this.#calls.running ? -1 : stack.findIndex((caller) => file && caller.startsWith(file));
    const places = first < 0 ? near : stack.slice(first);
    const t = this.recorder.time();
    this.#command = { t, variant: given.action ?? args[2], options, places };
    // A screenshot that an earlier command took and never used is no baseline for this one.
    this.#seen = {};
    if (checksNetwork(JSON.stringify(settingsIn(this.client.options) ?? {}), JSON.stringify(options ?? {}))) {
      this.#pauseForNetworkCheck();
    }
    return ({ error }) => {
      this.#command = undefined;
      this.#leaveWait();
      this.recorder.failures.stepEnded({ t, location: places[0] }, error);
    };
  }

  #onRequest(request: Fields): ReturnType<Observer> {
    if (ownRequests.has(request) || this.recorder.hasEnded) return;
    if (request.type === "system.network") return this.#onCounters();
    if (request.type === "system.screenshot") return this.#onScreenshot();
    const command = commandOf(request);
    if (!command || (command === "exec" && this.#calls.running?.kind === "other")) return;
    const { recorder } = this;
    // Now, as text whose sending fails can still show in the error.
    const input = inputOf(command, request, this.#found, recorder.secrets);
    const [inputAt, resumeSampling] = [recorder.time(), recorder.sampler.hold()];
    // A script can run for minutes.
    if (command === "exec") resumeSampling();
    return ({ error }) => {
      resumeSampling();
      if (error === undefined) this.#onInput(input, inputAt);
    };
  }

  #onCounters(): ReturnType<Observer> {
    this.#pauseForNetworkCheck();
    return ({ value }) => {
      const totals = (this.#seen.network = countersOf(value));
      if (totals) this.recorder.traffic(screenOf(this.client).bytes.ofPage(totals));
    };
  }

  #onScreenshot(): ReturnType<Observer> {
    const { recorder } = this;
    const resumeSampling = recorder.sampler.hold();
    return ({ value, error }) => {
      resumeSampling();
      if (error !== undefined) return;
      const image = screenOf(this.client)
        .storage.imageOf(value)
        .catch(() => undefined);
      this.#shot = { t: recorder.time(), image };
      this.#calls.looked(this.#shot.t);
      recorder.sampler.othersLooked(image);
      recorder.write({ type: "frame", ...this.#shot, look: true });
    };
  }

  #onInput(input: Input, inputAt: number): void {
    // Letting go of a button starts with a move.
    if (input.command === "hover" && this.#command?.variant === "mouseUp") return;
    const isScript = input.command === "exec";
    const { t: calledAt, places: [location, ...callers] = [] } = this.#command ?? this.#calls.latest ?? {};
    const t = this.recorder.time();
    const id = this.recorder.action({
      ...input,
      t,
      location,
      callers,
      options: isScript ? NO_WAIT : this.#command?.options,
      calledAt,
      inputAt,
      before: isScript ? undefined : this.#seen.image,
    });
    this.#action = { id, t };
    this.#seen = {};
  }

  #onPoll(status: Fields): void {
    const t = this.#waitTime(fieldsOf(status.timeout).elapsed);
    const { image, network } = this.#seen;
    this.#seen = {};
    if (this.#action)
      this.recorder.waits.write({
        type: "poll",
        t,
        action: this.#action.id,
        image,
        rx: network?.rx,
        tx: network?.tx,
      });
    this.recorder.waits.write({ type: "sdk", t, event: "redraw:status", data: status });
  }

  /** By the SDK's own clock, so that a replay times out at the same poll. */
  #waitTime(elapsed: unknown): number {
    return this.#action && typeof elapsed === "number" ? this.#action.t + elapsed : this.recorder.time();
  }

  /** Our screenshots would show in the counters that the SDK is watching. */
  #pauseForNetworkCheck(): void {
    this.#endNetworkCheck ??= this.recorder.sampler.hold();
  }

  #leaveWait(): void {
    this.#endNetworkCheck?.();
    this.#endNetworkCheck = undefined;
    this.#action = undefined;
    this.#seen = {};
  }

  /** Some commands ask TestDriver's server by a way of their own, and never use the cache. */
  #onLook(): void {
    const { looksUp, description = "" } = this.#calls.running ?? {};
    if (looksUp) this.#writeLookup(looksUp, description, { ...this.#lookupPlace(), ...this.#shot });
  }

  #onApiRequest(path: unknown, request: Fields): ReturnType<Observer> {
    const command = lookupCommand(path);
    if (!command) return;
    const context = { ...this.#lookupPlace(), ...this.#shot };
    return ({ value, error }) => {
      const fields = lookupFields(request, fieldsOf(value));
      this.#found = fields.boxes;
      this.#writeLookup(command, String(request.element), {
        ...context,
        ...fields,
        ...(error ? { reported: undefined } : {}),
      });
    };
  }

  #onAssert(description: string, sent: Fields): ReturnType<Observer> {
    const place = this.#lookupPlace();
    this.#isAssertCached = false;
    this.#shot = undefined;
    return ({ value }) => {
      const outcome = { passed: value === true, reported: { hit: this.#isAssertCached } };
      this.#writeLookup("assert", description, {
        ...place,
        ...this.#shot,
        cacheKey: sent.cacheKey,
        sent: { screen: sent.threshold },
        ...outcome,
      });
    };
  }

  #lookupPlace(): Fields {
    return { location: this.#calls.latest?.places[0], options: this.#calls.latest?.options };
  }

  #writeLookup(command: string, description: string, fields: Fields): void {
    const { recorder } = this;
    recorder.write({
      type: "lookup",
      t: recorder.time(),
      command,
      description: recorder.scrub(description),
      ...fields,
    });
  }
}
