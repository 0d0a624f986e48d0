// Drives a wait rule on a live screen. The rule decides; this only looks and sleeps.

import { Waiter } from "./core.js";
import { type Look, type Screen, oneEach } from "./screen.js";
import type { Settings } from "./settings.js";

export interface SettleOptions extends Settings {
  /** Ends the wait, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface Settled<Value> {
  /** `unchanged`: the action changed nothing. `timed-out`: the screen or the network never came to rest. */
  ending: "settled" | "unchanged" | "timed-out";
  /** Milliseconds from the action's return to the end of the wait. */
  elapsed: number;
  polls: number;
  /** What the action returned. */
  value: Value;
}

/** Returns a PNG, JPEG or WebP. */
export type Screenshot = () => Uint8Array | Promise<Uint8Array>;

interface Result {
  ending: Settled<unknown>["ending"];
  complete: { timeElapsed: number };
  polls: unknown[];
}

const LOOK_LIMIT_MS = 30_000;
/** A moving screen is watched this often before its first action, to learn what moves by itself. */
const FIRST_LOOKS = 10;
const FIRST_LOOK_INTERVAL_MS = 150;

/** A screen keeps its waiter, which learns from one wait to the next what moves by itself. */
const idleWaiters = new WeakMap<Screen, { waiter: Waiter; size: string }>();
const screenOfFunction = oneEach((screenshot: Screenshot): Screen => ({
  screenshot: async () => screenshot(),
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
  { signal, ...settings }: SettleOptions = {},
  location?: string,
): Promise<Settled<Awaited<Value>>> {
  if (typeof action !== "function") {
    throw new TypeError("settle must start the action itself: pass `() => click()` instead of `click()`");
  }
  const screen = typeof target === "function" ? screenOfFunction(target) : target;
  const [width, height] = screen.resolution?.() ?? [0, 0];
  const size = `${width}x${height}`;
  const idle = idleWaiters.get(screen);
  idleWaiters.delete(screen);
  const waiter = idle?.size === size ? idle.waiter : new Waiter(width, height);
  const applied = JSON.parse(waiter.configure(JSON.stringify(settings), location ?? "")) as Settings;

  const log = screen.witness?.logWait(applied, location);
  try {
    const earlier = log?.earlier ?? [];
    const isStranger = waiter !== idle?.waiter && earlier.length < 2;
    const { looks, baseline } = await lookBefore(screen, waiter, isStranger ? FIRST_LOOKS : 1, signal);
    for (const seen of [...earlier, ...looks]) waiter.background(...spread(seen));
    log?.looked(baseline);
    const value = (await unlessAborted(async () => action(), signal)) as Awaited<Value>;

    const startedAt = performance.now();
    log?.started(startedAt);
    let pause = waiter.start(startedAt);
    while (pause !== undefined) {
      await sleep(pause, signal);
      const seen = await look(screen, waiter, signal);
      log?.polled(seen);
      pause = waiter.observe(...spread(seen));
      // A screenshot can fail while a page navigates. Only a screen that stays away is an error.
      if (seen.failure && pause === undefined) throw seen.failure;
    }
    const { ending, complete, polls } = JSON.parse(waiter.result()) as Result;
    idleWaiters.set(screen, { waiter, size });
    return { ending, elapsed: Math.round(complete.timeElapsed), polls: polls.length, value };
  } finally {
    log?.ended();
  }
}

/** Looks `most` times, or only twice at a still screen. The last is the baseline. */
async function lookBefore(
  screen: Screen,
  waiter: Waiter,
  most: number,
  signal?: AbortSignal,
): Promise<{ looks: Look[]; baseline: Look }> {
  const looks: Look[] = [];
  for (;;) {
    const { failure, ...baseline } = await look(screen, waiter, signal);
    if (failure) throw failure;
    const previous = looks.at(-1)?.image;
    looks.push(baseline);
    const isStill =
      previous?.length === baseline.image?.length &&
      (baseline.image ?? []).every((byte, at) => byte === previous?.[at]);
    if ((isStill && looks.length <= 2) || looks.length >= most) return { looks, baseline };
    await sleep(FIRST_LOOK_INTERVAL_MS, signal);
  }
}

function spread({ at, image, network }: Look): Parameters<Waiter["observe"]> {
  return [at, image, network?.rx, network?.tx, network?.pending];
}

async function look(
  screen: Screen,
  waiter: Waiter,
  signal?: AbortSignal,
): Promise<Look & { failure?: unknown }> {
  const seen: Look & { failure?: unknown } = { at: 0 };
  try {
    if (waiter.needsNetwork())
      seen.network = await unlessAborted(async () => screen.network?.().catch(() => undefined), signal);
    if (waiter.needsScreen())
      seen.image = await unlessAborted(() => screenshotOf(screen), signal, LOOK_LIMIT_MS);
  } catch (failure) {
    signal?.throwIfAborted();
    seen.failure = failure;
  }
  seen.at = performance.now();
  return seen;
}

async function screenshotOf(screen: Screen): Promise<Uint8Array> {
  const image = await screen.screenshot();
  if (!ArrayBuffer.isView(image))
    throw new TypeError("a screenshot must be the bytes of a PNG, JPEG or WebP, as a Uint8Array");
  return image;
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
