// Drives a wait rule on a live screen. The rule decides; this only looks and sleeps.

import { type Settings, type Waiter, overrides } from "./core.js";
import { type Look, type PastStep, type Screen, type WaitLog, oneEach } from "./screen.js";
import { withWaiter } from "./waiters.js";

export interface SettleOptions extends Settings {
  /** Ends the wait, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface Settled<Value> {
  /**
   * `unchanged`: the action changed nothing. `timed-out`: the screen or the network never came to
   * rest. `closed`: the page closed.
   */
  ending: "settled" | "unchanged" | "timed-out" | "closed";
  /** Milliseconds from the action's return to the end of the wait. */
  elapsed: number;
  polls: number;
  /** What the action returned. */
  value: Value;
}

/** Returns a PNG, JPEG or WebP. */
export type Screenshot = () => Uint8Array | Promise<Uint8Array>;

/** Where `settle` was called, in a runtime that can tell. */
export interface Caller {
  /** As `file:line`. */
  location: string | undefined;
  isSettleCalledAt(location: string): boolean;
}

const LOOK_LIMIT_MS = 30_000;

/** Whole, as in a recording. The last look is timed for the quiet time's end, so a fraction can decide. */
const now = (): number => Math.round(performance.now());

const screenOfFunction = oneEach((screenshot: Screenshot): Screen => ({
  async screenshot() {
    const image = await screenshot();
    if (!ArrayBuffer.isView(image))
      throw new TypeError("a screenshot must be the bytes of a PNG, JPEG or WebP, as a Uint8Array");
    return { image: () => image };
  },
}));

/** Runs the action, and waits until the screen is at rest. */
export function settle<Value>(
  screenshot: Screenshot,
  action: () => Value,
  options?: SettleOptions,
): Promise<Settled<Awaited<Value>>> {
  return settleOn(screenshot, action, options);
}

export async function settleOn<Value>(
  target: Screen | Screenshot,
  action: () => Value,
  options?: SettleOptions,
  caller?: Caller,
): Promise<Settled<Awaited<Value>>> {
  if (typeof action !== "function") {
    throw new TypeError("settle must start the action itself: pass `() => click()` instead of `click()`");
  }
  const screen = typeof target === "function" ? screenOfFunction(target) : target;
  return runWait(screen, options ?? {}, { caller }, async (waiter, log, signal) => {
    await lookBefore(screen, waiter, log, signal);
    return [(await unlessAborted(async () => action(), signal)) as Awaited<Value>, now()];
  });
}

/** Waits for the effect of the latest input, which only a recorder has seen the screen before. */
export function settleSince(screen: Screen, options: SettleOptions = {}): Promise<Settled<undefined>> {
  const past = screen.recorder?.latestStep;
  if (!past?.before) return settleOn(screen, () => undefined, options);
  const { before, at } = past;
  return runWait(screen, options, { past }, async (waiter) => {
    waiter.lookBefore(...spread(before));
    return [undefined, at];
  });
}

/** `act` shows the waiter the screen before the action, and gives the action's value and end. */
function runWait<Value>(
  screen: Screen,
  { signal, ...settings }: SettleOptions,
  { caller, past }: { caller?: Caller; past?: PastStep },
  act: (waiter: Waiter, log?: WaitLog, signal?: AbortSignal) => Promise<[Value, number]>,
): Promise<Settled<Value>> {
  if (screen.isClosed?.()) return Promise.reject(new Error("settle cannot look at a page that is closed"));
  return withWaiter(screen, async (waiter) => {
    const [json, location, { recorder }] = [JSON.stringify(settings), caller?.location, screen];
    const applied = JSON.parse(waiter.configure(json, location ?? "")) as Settings;
    if (settings.steps) warnOfUnmatchedOverrides(json, caller);
    if (recorder?.memory) waiter.remember(recorder.memory);

    const log = recorder?.logWait(applied, location, past);
    screen.waits = (screen.waits ?? 0) + 1;
    try {
      const [value, actedAt] = await act(waiter, log, signal);
      return { ...(await waitForRest(screen, waiter, actedAt, log, signal)), value };
    } finally {
      screen.waits--;
      log?.ended(waiter.isAsLearned());
    }
  });
}

async function waitForRest(
  screen: Screen,
  waiter: Waiter,
  startedAt: number,
  log?: WaitLog,
  signal?: AbortSignal,
): Promise<Omit<Settled<unknown>, "value">> {
  const step = log?.acted(startedAt);
  if (step) waiter.nameStep(step.command, step.label, step.turn);
  let [pause, polls] = [waiter.start(startedAt), 0];
  log?.started(waiter.lesson());
  while (pause !== undefined) {
    // A download is no part of it: pauses that it swallowed would be even, and could match a loop.
    await sleep(pause, signal);
    const seen = await look(screen, waiter, signal);
    if (screen.isClosed?.()) break;
    log?.polled(seen);
    pause = waiter.observe(...spread(seen));
    polls++;
    // A screenshot can fail while a page navigates. Only a screen that stays away is an error.
    if (seen.failure && pause === undefined) throw seen.failure;
  }
  const { ending = "closed" } = JSON.parse(waiter.result() ?? "{}") as Partial<Settled<unknown>>;
  return { ending, elapsed: now() - startedAt, polls };
}

const checkedOverrides = new Set<string>();

function warnOfUnmatchedOverrides(settings: string, caller: Caller | undefined): void {
  for (const { location, warning } of JSON.parse(overrides(settings)) as {
    location: string;
    warning: string;
  }[]) {
    if (checkedOverrides.has(warning)) continue;
    checkedOverrides.add(warning);
    if (location === caller?.location || caller?.isSettleCalledAt(location)) continue;
    const advice = caller
      ? "Name a step by the file:line of its settle call."
      : "Pass each settle call its own settings.";
    console.warn(`stillframe: ${warning} ${advice}`);
  }
}

async function lookBefore(
  screen: Screen,
  waiter: Waiter,
  log?: WaitLog,
  signal?: AbortSignal,
): Promise<void> {
  for (;;) {
    const seen = await look(screen, waiter, signal);
    if (seen.failure) throw seen.failure;
    const pause = waiter.lookBefore(...spread(seen));
    log?.lookedBefore(seen);
    if (pause === undefined) return;
    await sleep(pause, signal);
  }
}

function spread({ at, image, network }: Look): Parameters<Waiter["observe"]> {
  return [at, image, network?.rx, network?.tx, network?.pending, network?.newest];
}

async function look(
  screen: Screen,
  waiter: Waiter,
  signal?: AbortSignal,
): Promise<Look & { failure?: unknown }> {
  const seen: Partial<Look> & { failure?: unknown } = {};
  try {
    if (waiter.needsNetwork()) {
      seen.network = await unlessAborted(async () => screen.network?.().catch(() => undefined), signal);
      seen.networkAt = now();
    }
    if (waiter.needsScreen()) {
      const shot = await unlessAborted(() => screen.screenshot(), signal, LOOK_LIMIT_MS);
      seen.at = now();
      seen.image = await unlessAborted(async () => shot.image(), signal, LOOK_LIMIT_MS);
    }
  } catch (failure) {
    signal?.throwIfAborted();
    seen.failure = failure;
  }
  return { at: now(), ...seen };
}

function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  const asleep = (): Promise<void> => new Promise((wake) => (timer = setTimeout(wake, ms)));
  return unlessAborted(asleep, signal).finally(() => clearTimeout(timer));
}

async function unlessAborted<Value>(
  work: () => Promise<Value>,
  signal?: AbortSignal,
  limitMs?: number,
): Promise<Value> {
  signal?.throwIfAborted();
  const done = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const cutShort = new Promise<never>((_, reject) => {
    signal?.addEventListener("abort", () => reject(signal.reason), { signal: done.signal });
    if (limitMs)
      timer = setTimeout(() => reject(new Error(`no screenshot came within ${limitMs / 1000} s`)), limitMs);
  });
  try {
    return await Promise.race([work(), cutShort]);
  } finally {
    done.abort();
    clearTimeout(timer);
  }
}
