// What recording a TestDriver client and a Playwright page have in common.

import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { Secrets } from "../core.js";
import type { Counters, Look, Screen, WaitLog, WaitRecorder } from "../screen.js";
import { fromWorkingFolder } from "./callers.js";
import { type RunningTest, type TestContext, type TestResult, isTestContext, runningTest } from "./runner.js";
import { Sampler } from "./sampler.js";
import { beforeClosing, complain, harmless } from "./spy.js";
import { type Entry, SessionWriter } from "./writer.js";

export interface RecordOptions {
  /** Default: the test's name. */
  name?: string;
  /** Where sessions go. Default: `$STILLFRAME_DIR`, else `.stillframe`. */
  dir?: string;
  /** Milliseconds between background looks, or `false` for none. Default: 200. */
  sampleMs?: number | false;
  /** How long to go on after a failure, to see what the test did not wait for. Default: 3000. */
  afterFailureMs?: number;
  /** Whether to stream to a running inspector. Default: true. */
  live?: boolean;
}

export interface Recording {
  /** The session's folder. Undefined if it could not be made. */
  readonly path: string | undefined;
  /** Ends the session. It ends by itself with its test, or when the client or page closes. */
  stop(result?: TestResult): Promise<void>;
}

export type RecordArguments = [options?: RecordOptions] | [test: TestContext, options?: RecordOptions];

export interface Subject {
  screen: Screen;
  header: { producer: string; os: string; options?: object };
  /** Whether a background look can be taken now. */
  isReachable(): boolean;
  /** Where the subject knows its own test. */
  context?: TestContext;
}

/** Makes one recording for a screen, however often it is asked, and never throws. */
export function startRecording(
  subject: () => Subject,
  args: RecordArguments,
  attach: (recorder: Recorder) => void,
): Recording {
  const start = harmless(() => {
    const { context, ...rest } = subject();
    if (rest.screen.recorder instanceof Recorder) return rest.screen.recorder;
    const [test, options] = isTestContext(args[0]) ? [args[0], args[1]] : [context, args[0]];
    const recorder = new Recorder(rest, test && runningTest(test), options ?? {});
    attach(recorder);
    return recorder;
  });
  return start() ?? { path: undefined, stop: async () => {} };
}

export class Recorder implements Recording, WaitRecorder {
  readonly secrets = new Secrets();
  readonly sampler: Sampler;
  /** Whether frames and traffic come as a stream, which single looks add nothing to. */
  isStreaming = false;
  hasEnded = false;
  /** Run before the last line is written. */
  readonly onStop: (() => unknown)[] = [];
  readonly #writer: SessionWriter;
  readonly #began = performance.now();
  #actions = 0;
  /** While `settle` runs its action: the latest step and its wait, which `settle` may yet claim. */
  #held: Entry[] | undefined;
  #traffic = "";
  #lastFailure: { t: number; error: unknown } | undefined;
  #stopping: Promise<void> | undefined;
  readonly #closeHooks: (() => void)[] = [];

  constructor(
    private readonly subject: Subject,
    private readonly test: RunningTest | undefined,
    private readonly options: RecordOptions,
  ) {
    const { screen } = subject;
    const header = {
      type: "session",
      version: 1,
      name: options.name ?? test?.name ?? basename(process.argv[1] ?? "session"),
      resolution: screen.resolution?.(),
      startedAt: new Date(performance.timeOrigin + this.#began).toISOString(),
      test: test && { file: test.file, name: test.name },
      attempt: test?.attempt,
      runId: process.env.GITHUB_RUN_ID,
      ...subject.header,
    };
    const parent = options.dir ?? process.env.STILLFRAME_DIR ?? ".stillframe";
    this.#writer = new SessionWriter(parent, header, options.live ?? true);
    this.sampler = new Sampler(
      screen,
      () => !this.isStreaming && subject.isReachable(),
      (look) => this.#saw(look),
    );
    if (options.sampleMs !== false) this.sampler.run(options.sampleMs ?? 200).catch(complain);
    screen.recorder = this;
    harmless(() => test?.onFinished?.(() => this.stop()))();
  }

  get path(): string {
    return this.#writer.path;
  }

  /** A time by `performance.now()`, as whole milliseconds of the session. */
  time(at = performance.now()): number {
    return Math.max(0, Math.round(at - this.#began));
  }

  /** Free text, fit to be written. Colours go first, as they can split a secret. */
  scrub(text: string): string {
    return this.secrets.scrub(stripVTControlCharacters(text));
  }

  write(entry: Entry): void {
    if (!this.hasEnded) this.#writer.write(entry);
  }

  traffic(network: Counters, at?: number): void {
    const traffic = JSON.stringify(network);
    // A stream's totals hold until the next. A repeated sample shows that nothing came between.
    if (!this.isStreaming || traffic !== this.#traffic)
      this.write({ type: "network", t: this.time(at), ...network });
    this.#traffic = traffic;
  }

  /** Returns its id. */
  action(fields: { t: number; command: string; label?: string } & Record<string, unknown>): string {
    const id = String(++this.#actions);
    for (const entry of this.#held?.splice(0) ?? []) this.write(entry);
    this.writeOfAction({
      type: "action",
      id,
      ...fields,
      label: fields.label && this.scrub(fields.label),
    });
    this.sampler.stepped();
    return id;
  }

  /** For the latest action, and the polls and events of its wait. */
  writeOfAction(entry: Entry): void {
    if (this.#held) this.#held.push(entry);
    else this.write(entry);
  }

  /** Tells how the latest command ended, which is the test's fate where no runner says. */
  commandEnded(error: unknown): void {
    this.#lastFailure = error === undefined ? undefined : { t: this.time(), error };
  }

  #saw({ at, image, network }: Look): void {
    if (this.isStreaming) return;
    if (network) this.traffic(network, at);
    this.write({ type: "frame", t: this.time(at), image, look: true });
  }

  /** The last step that its action makes becomes a step with this wait, in place of the SDK's. */
  logWait(settings: object, location: string | undefined): WaitLog {
    const release = this.sampler.hold();
    let baseline: Look | undefined;
    let action: unknown;
    return {
      lookedBefore: (look) => {
        this.#saw((baseline = look));
        this.#held ??= [];
      },
      started: (at) => {
        const t = this.time(at);
        if (!this.#held?.length) this.action({ t, command: "action", inputAt: this.time(baseline?.at) });
        const step = this.#held?.[0];
        this.#held = undefined;
        action = step?.id;
        if (step)
          this.write({
            ...step,
            t,
            location: location ?? step.location,
            options: { settle: settings },
            before: baseline?.image,
          });
      },
      polled: (look) => {
        this.#saw(look);
        if (action)
          this.write({ type: "poll", t: this.time(look.at), action, image: look.image, ...look.network });
      },
      ended: () => {
        for (const entry of this.#held ?? []) this.write(entry);
        this.#held = undefined;
        release();
      },
    };
  }

  /** Ends the session before this method closes what it records. */
  finishBefore(closable: object, method: string): void {
    this.#closeHooks.push(beforeClosing(closable, method, () => this.stop()));
  }

  stop(result?: TestResult): Promise<void> {
    return (this.#stopping ??= this.#finish(result).catch(complain));
  }

  async #finish(given?: TestResult): Promise<void> {
    const result = given ?? this.test?.result() ?? {};
    const passed = result.passed ?? (result.error === undefined ? undefined : false);
    const failure = passed ? undefined : (result.error ?? this.#lastFailure?.error);
    const error =
      failure === undefined
        ? undefined
        : { t: this.#lastFailure?.t ?? this.time(), message: this.#describe(failure) };
    const hasFailed = passed === false || error !== undefined;
    if (hasFailed && this.options.sampleMs !== false && this.subject.isReachable()) {
      this.sampler.stepped();
      await sleep(this.options.afterFailureMs ?? 3000);
    }
    this.sampler.stop();
    await Promise.allSettled(this.onStop.map(async (hook) => hook()));
    this.write({ type: "end", t: this.time(), passed, error });
    this.hasEnded = true;
    this.subject.screen.recorder = undefined;
    await this.#writer.close();
    for (const takeBack of this.#closeHooks) takeBack();
    if (hasFailed)
      console.error(
        `To see why it failed: npx --no-install stillframe ${shellWord(fromWorkingFolder(this.path))}`,
      );
  }

  /** Only the first line: the rest holds logs and diffs, which can hold anything. */
  #describe(failure: unknown): string {
    const message = String((failure as { message?: unknown } | null)?.message ?? failure);
    return this.scrub(message.trim()).split("\n")[0] ?? "";
  }
}

function shellWord(path: string): string {
  return /^[\p{L}\p{N}./_-]+$/u.test(path) ? path : JSON.stringify(path);
}
