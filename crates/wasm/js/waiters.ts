// A screen keeps its waiter, which learns from one wait to the next what moves by itself.

import { Waiter } from "./core.js";
import type { Screen } from "./screen.js";

/** Each holds whole screens in the wasm memory, which the collector is in no hurry to give back. */
const MOST_KEPT = 8;

/** The least recently used first. */
const idle: { screen: WeakRef<Screen>; size: string; waiter: Waiter }[] = [];

/** Lends it to `work`. It is kept only if that succeeds, as a wait that broke off leaves it midway. */
export async function withWaiter<Value>(
  screen: Screen,
  work: (waiter: Waiter) => Promise<Value>,
): Promise<Value> {
  const [width, height] = screen.resolution?.() ?? [0, 0];
  const size = `${width}x${height}`;
  const place = idle.findIndex((kept) => kept.screen.deref() === screen && kept.size === size);
  const waiter = (place < 0 ? undefined : idle.splice(place, 1)[0]?.waiter) ?? new Waiter(width, height);
  try {
    const value = await work(waiter);
    if (idle.push({ screen: new WeakRef(screen), size, waiter }) > MOST_KEPT) idle.shift()?.waiter.free();
    return value;
  } catch (error) {
    waiter.free();
    throw error;
  }
}
