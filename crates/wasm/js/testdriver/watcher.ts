// Turns what a TestDriver client does into a session's records.
//
// The client's own methods tell where in the test a step is, its `commands` tell the options, and
// `sandbox.send` tells what really happened, and when.

import { type Secrets, checksNetwork } from "../core.js";
import { callerLocations } from "../record/callers.js";
import type { Recorder } from "../record/recorder.js";
import { type Observer, harmless, spy } from "../record/spy.js";
import type { Picture } from "../record/writer.js";
import type { Counters } from "../screen.js";
import {
  type Client,
  type Fields,
  countersOf,
  fieldsOf,
  imageOf,
  ownRequests,
  settingsIn,
} from "./client.js";
import { lookupCommand, lookupFields } from "./lookups.js";

const CLIENT_METHODS =
  "find findAll assert click hover type pressKeys scroll focusApplication hoverText hoverImage matchImage scrollUntilText scrollUntilImage";
const INPUT_COMMANDS = ["click", "hover", "type", "press-keys", "scroll", "focus-application"];
const COMMAND_OF_INPUT: Record<string, string | undefined> = {
  leftClick: "click",
  rightClick: "click",
  middleClick: "click",
  doubleClick: "click",
  mousePress: "click",
  mouseRelease: "click",
  moveMouse: "hover",
  write: "type",
  press: "pressKeys",
  scroll: "scroll",
  "commands.focus-application": "focusApplication",
};

interface Shot {
  t: number;
  image: Picture;
}

export class Watcher {
  /** The latest call on the client. */
  #call: { location?: string; options?: Fields } = {};
  /** The input command that is running. */
  #command: { name: string; variant: unknown; options?: Fields; location?: string } | undefined;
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
  ) {}

  attach(): void {
    const { client, recorder } = this;
    for (const key of [client.config?.TD_API_KEY, client.sandbox.apiKey, client.options?.apiKey])
      if (typeof key === "string") recorder.secrets.credential(key);
    for (const method of CLIENT_METHODS.split(" ")) {
      spy(
        client,
        method,
        ([, options]) => void (this.#call = { location: callerLocations()[0], options: settingsIn(options) }),
      );
    }
    spy(client.sandbox, "send", ([request]) => this.#onRequest(fieldsOf(request)));
    spy(client.system, "captureScreenPNG", () => () => void (this.#seen.image = this.#shot?.image));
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
      recorder.writeOfAction({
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
    for (const name of INPUT_COMMANDS) spy(commands, name, (args) => this.#onCommand(name, args));
    spy(commands, "assert", ([description, sent]) => this.#onAssert(String(description), fieldsOf(sent)));
    return commands;
  }

  #onCommand(name: string, args: unknown[]): ReturnType<Observer> {
    const given = fieldsOf(
      args.findLast((argument) => typeof argument === "object" && !Array.isArray(argument)),
    );
    const options = settingsIn(given);
    // An element's click does not pass through the client's methods, but is near its `find`.
    const file = this.#call.location?.replace(/\d+$/, "");
    const location =
      callerLocations().find((caller) => file && caller.startsWith(file)) ?? this.#call.location;
    this.#command = { name, variant: given.action ?? args[2], options, location };
    if (checksNetwork(JSON.stringify(settingsIn(this.client.options) ?? {}), JSON.stringify(options ?? {}))) {
      this.#pauseForNetworkCheck();
    }
    return ({ error }) => {
      this.#command = undefined;
      this.#leaveWait();
      this.recorder.commandEnded(error);
    };
  }

  #onRequest(request: Fields): ReturnType<Observer> {
    if (ownRequests.has(request) || this.recorder.hasEnded) return;
    const { recorder } = this;
    if (request.type === "system.network") {
      this.#pauseForNetworkCheck();
      return ({ value }) => {
        this.#seen.network = countersOf(value);
        if (this.#seen.network) recorder.traffic(this.#seen.network);
      };
    }
    const command = COMMAND_OF_INPUT[String(request.type)];
    if (!command && request.type !== "system.screenshot") return;
    // Now, as text whose sending fails can still show in the error.
    const label = command && labelOf(request, recorder.secrets);
    const release = recorder.sampler.hold();
    const inputAt = recorder.time();
    return ({ value, error }) => {
      release();
      if (error !== undefined) return;
      if (command) return this.#onInput(command, label, inputAt);
      this.#shot = { t: recorder.time(), image: imageOf(this.client, value).catch(() => undefined) };
      recorder.write({ type: "frame", ...this.#shot, look: true });
    };
  }

  #onInput(command: string, label: string | undefined, inputAt: number): void {
    // Letting go of a button starts with a move.
    if (command === "hover" && this.#command?.variant === "mouseUp") return;
    const { options, location = this.#call.location } = this.#command ?? {};
    const t = this.recorder.time();
    const id = this.recorder.action({
      t,
      command,
      label,
      location,
      options,
      inputAt,
      before: this.#seen.image,
    });
    this.#action = { id, t };
    this.#seen = {};
  }

  #onPoll(status: Fields): void {
    const t = this.#waitTime(fieldsOf(status.timeout).elapsed);
    const { image, network } = this.#seen;
    this.#seen = {};
    if (this.#action)
      this.recorder.writeOfAction({
        type: "poll",
        t,
        action: this.#action.id,
        image,
        rx: network?.rx,
        tx: network?.tx,
      });
    this.recorder.writeOfAction({ type: "sdk", t, event: "redraw:status", data: status });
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

  #onApiRequest(path: unknown, request: Fields): ReturnType<Observer> {
    const command = lookupCommand(path);
    if (!command) return;
    const context = { ...this.#call, ...this.#shot };
    return ({ value, error }) => {
      const fields = lookupFields(request, fieldsOf(value));
      this.#writeLookup(command, String(request.element), {
        ...context,
        ...fields,
        ...(error ? { reported: undefined } : {}),
      });
      this.recorder.commandEnded(
        error ??
          (fields.passed || command === "findAll" ? undefined : `Not found: ${String(request.element)}`),
      );
    };
  }

  #onAssert(description: string, sent: Fields): ReturnType<Observer> {
    const call = this.#call;
    this.#isAssertCached = false;
    this.#shot = undefined;
    return ({ value, error }) => {
      const outcome = { passed: value === true, reported: { hit: this.#isAssertCached } };
      this.#writeLookup("assert", description, {
        ...call,
        ...this.#shot,
        cacheKey: sent.cacheKey,
        sent: { screen: sent.threshold },
        ...outcome,
      });
      this.recorder.commandEnded(error);
    };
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

/** Typed text gets no label, and is told to `secrets`. */
function labelOf(
  { type, prompt, x, y, text, keys, direction, name }: Fields,
  secrets: Secrets,
): string | undefined {
  if (type === "write") return void secrets.typed(String(text ?? ""));
  if (type === "press") return secrets.pressed([keys].flat().map(String));
  const label = prompt ?? direction ?? name ?? (x === undefined ? undefined : `${String(x)}, ${String(y)}`);
  return typeof label === "string" ? label : undefined;
}
