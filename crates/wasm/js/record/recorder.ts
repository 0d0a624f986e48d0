// What recording a TestDriver client and a Playwright page have in common.

import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { type Memory, Secrets } from "../core.js";
import type { Counters, Look, PastStep, Screen, WaitLog, WaitRecorder } from "../screen.js";
import { fromWorkingFolder } from "./callers.js";
import { type Ending, Failures, type Step, hasFailed, runResultOf } from "./ending.js";
import {
  type RunResult,
  type RunningTest,
  type TestContext,
  type TestResult,
  isTestContext,
  runningTest,
} from "./runner.js";
import { Sampler } from "./sampler.js";
import { beforeClosing, complain, harmless } from "./spy.js";
import { Steps } from "./steps.js";
import { WaitLogs } from "./wait-log.js";
import { type Entry, SessionWriter } from "./writer.js";

export interface RecordOptions {
  /** Default: the test's name. */
  name?: string;
  /** Where sessions go. Default: `$STILLFRAME_DIR`, else `.stillframe`. */
  dir?: string;
  /** Milliseconds between background looks while the screen changes, or `false` for none. Default: 200. */
  sampleMs?: number | false;
  /** For Playwright in Chromium: milliseconds between frames while the page keeps moving. Default: 200. */
  frameMs?: number;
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
  header: { producer: string; os: string; options?: object; resolution?: Promise<[number, number]> };
  /** Whether a background look can be taken now. */
  isReachable(): boolean;
  /** Where the subject knows its own test. */
  context?: TestContext;
}

/** Looks after the sessions of one run, for a suite that learns. */
export interface Keeper {
  /** Hears of each page's session, and gives what is known of that page. */
  started(session: {
    path: string;
    name: string;
    test?: { file: string; name: string };
    attempt?: number;
    page?: number;
  }): Memory | undefined;
  ended(run: { hasFailed: boolean; hasNews: boolean }): Promise<void>;
}

/** Makes one recording for a screen, however often it is asked, and never throws. */
export function startRecording(
  subject: () => Subject,
  args: RecordArguments,
  attach: (recorder: Recorder) => void,
  keeper?: Keeper,
): Recording {
  const start = harmless(() => {
    const { context, ...rest } = subject();
    const running = rest.screen.recorder;
    if (running instanceof Recorder) {
      if (keeper && !running.keeper)
        console.warn(
          "stillframe: this test calls record first, so its waits do not learn. Remove that call.",
        );
      return running;
    }
    const [test, options] = isTestContext(args[0]) ? [args[0], args[1]] : [context, args[0]];
    const recorder = new Recorder(rest, test && runningTest(test), options ?? {}, keeper);
    attach(recorder);
    return recorder;
  });
  return start() ?? { path: undefined, stop: async () => {} };
}

/** An `action` or a `call`. */
export type StepFields = Step & { command: string; label?: string } & Record<string, unknown>;

export class Recorder implements Recording, WaitRecorder {
  readonly secrets: Secrets;
  readonly sampler: Sampler;
  readonly waits = new WaitLogs(this);
  readonly steps = new Steps();
  readonly failures: Failures;
  readonly memory: Memory | undefined;
  /** Whether frames and traffic come as a stream, which single looks add nothing to. */
  isStreaming = false;
  /** Run before the last line is written. */
  readonly onStop: (() => unknown)[] = [];
  readonly #writer: SessionWriter;
  readonly #began: number;
  /** Those of the test's other pages, which share this one's clock and fate. */
  readonly #followers: Recorder[] = [];
  #traffic = "";
  #closing: Promise<void> | undefined;
  /** What the last line says. */
  #end: { t: number; ending: Ending } | undefined;
  #isConcluded = false;
  #kept: Promise<void> | undefined;
  readonly #closeHooks: (() => void)[] = [];

  constructor(
    private readonly subject: Subject,
    readonly test: RunningTest | undefined,
    readonly options: RecordOptions,
    readonly keeper?: Keeper,
    private readonly leader?: Recorder,
  ) {
    const { screen } = subject;
    this.secrets = leader?.secrets ?? new Secrets();
    this.failures = leader?.failures ?? new Failures();
    this.#began = leader ? leader.#began : Math.round(performance.now());
    const header = {
      type: "session",
      version: 2,
      name: options.name ?? test?.name ?? basename(process.argv[1] ?? "session"),
      resolution: screen.resolution?.(),
      startedAt: new Date(performance.timeOrigin + this.#began).toISOString(),
      test: test && { file: test.file, name: test.name },
      runner: test?.runner,
      attempt: test?.attempt,
      runId: process.env.GITHUB_RUN_ID,
      page: leader && leader.#followers.length + 2,
      ...subject.header,
    };
    const parent = options.dir ?? process.env.STILLFRAME_DIR ?? ".stillframe";
    this.#writer = new SessionWriter(parent, header, options.live ?? true);
    this.memory = keeper?.started({ ...header, path: this.path });
    this.sampler = new Sampler(screen, () => !this.isStreaming && subject.isReachable(), this);
    if (options.sampleMs !== false) this.sampler.run(options.sampleMs ?? 200).catch(complain);
    screen.recorder = this;
    if (leader) leader.#followers.push(this);
    else harmless(() => test?.onFinished(() => this.#conclude(undefined, test.runner === "vitest")))();
  }

  get path(): string {
    return this.#writer.path;
  }

  get hasEnded(): boolean {
    return this.#end !== undefined;
  }

  /** Starts the session of another page of the same test. */
  follower(subject: Subject): Recorder {
    return new Recorder(subject, this.test, this.options, this.keeper, this);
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
    this.steps.counted(network);
    // A stream's totals hold until the next. A repeated sample shows that nothing came between.
    if (!this.isStreaming || traffic !== this.#traffic)
      this.write({ type: "network", t: this.time(at), ...network });
    this.#traffic = traffic;
  }

  saw({ at, image, network, networkAt }: Look): void {
    if (this.isStreaming) return;
    if (network) this.traffic(network, networkAt ?? at);
    this.write({ type: "frame", t: this.time(at), image, look: true });
  }

  /** Its label has been scrubbed. Returns its id. */
  action(fields: StepFields): string {
    const inputAt = this.#began + Number(fields.inputAt ?? fields.t);
    const id = this.steps.add(fields.command, fields.label, inputAt, this.#began + fields.t);
    this.waits.write({ ...fields, type: "action", id });
    this.sampler.stepped();
    return id;
  }

  get latestStep(): PastStep | undefined {
    return this.steps.latest;
  }

  logWait(settings: object, location: string | undefined, past?: PastStep): WaitLog {
    return this.waits.begin(settings, location, past);
  }

  /** Ends the session before this method closes what it records. */
  finishBefore(closable: object, method: string): void {
    this.#closeHooks.push(beforeClosing(closable, method, () => this.close()));
  }

  /** Ends this session, though the test may go on. */
  close(result?: RunResult, mayLinger = true): Promise<void> {
    return (this.#closing ??= this.#finish(result, mayLinger).catch(complain));
  }

  stop(result?: TestResult): Promise<void> {
    return this.#conclude(result && runResultOf(result), true);
  }

  /** The test is over. A session that ended before it learns how, from the first to say. */
  async #conclude(given: RunResult | undefined, mayLinger: boolean): Promise<void> {
    const isFirst = !this.#isConcluded;
    this.#isConcluded ||= given?.outcome !== undefined;
    const amend = async (recorder: Recorder): Promise<void> => {
      await recorder.close(given, mayLinger);
      const [end, result] = [recorder.#end, given ?? this.test?.result() ?? {}];
      if (!isFirst || !end || !result.outcome || result.outcome === end.ending.outcome) return;
      await recorder.#writeEnd(end.t, this.failures.ending(result, end.t));
    };
    const all = [this, ...this.#followers];
    await Promise.all(all.map(amend)).catch(complain);
    const ending = this.#end?.ending;
    // A runner has yet to say how its test ended.
    if (!ending || (this.test && !ending.outcome)) return;
    const run = { hasFailed: hasFailed(ending), hasNews: all.some(({ waits }) => waits.hasNews) };
    await (this.#kept ??= this.keeper?.ended(run).catch(complain));
  }

  async #finish(given: RunResult | undefined, mayLinger: boolean): Promise<void> {
    const [result, stoppedAt] = [given ?? this.test?.result() ?? {}, this.time()];
    const canLook = mayLinger && this.options.sampleMs !== false && this.subject.isReachable();
    if (canLook && hasFailed(this.failures.ending(result, stoppedAt))) {
      this.sampler.stepped();
      await sleep(this.options.afterFailureMs ?? 3000);
    }
    await this.sampler.stop();
    await Promise.allSettled(this.onStop.map(async (hook) => hook()));
    this.subject.screen.recorder = undefined;
    await this.#writeEnd(this.time(), this.failures.ending(result, stoppedAt));
    for (const takeBack of this.#closeHooks) takeBack();
  }

  async #writeEnd(t: number, ending: Ending): Promise<void> {
    const { passed, outcome, failure } = ending;
    const error = failure && {
      t: Math.min(failure.t, t),
      message: this.#describe(failure.error),
      location: failure.location,
    };
    this.#end = { t, ending };
    this.#writer.write({ type: "end", t, passed, outcome, error });
    await this.#writer.close();
    // A runner has yet to say whether the last command's error was caught.
    if (this.leader || !hasFailed(ending) || (this.test && !outcome)) return;
    const paths = [this, ...this.#followers].map(({ path }) => shellWord(fromWorkingFolder(path)));
    console.error(`To see why it failed: npx --no-install stillframe ${paths.join(" ")}`);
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
