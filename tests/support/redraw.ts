// TestDriver's wait after an action, written from its description in docs/waits.md.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Frame, diff } from "stillframe";
import type { Traffic } from "./sandbox.ts";

export interface Switches {
  enabled: boolean;
  screen: boolean;
  network: boolean;
}

export interface Surroundings {
  /** The path of a quarter-size screenshot. */
  capture(): Promise<string>;
  traffic(): Promise<Traffic>;
  emit(event: string, data: object): void;
}

function percentChanged(from: string, to: string): number {
  const { share } = diff(Frame.decode(readFileSync(from)), Frame.decode(readFileSync(to)));
  return Number((share * 100).toFixed(2));
}

/** Whether the newest value's z-score is negative. */
function isFalling(values: number[]): boolean {
  return (values.at(-1) ?? 0) < values.reduce((sum, value) => sum + value, 0) / values.length;
}

export async function withRedraw(
  world: Surroundings,
  switches: Switches,
  limitMs: number,
  act: () => Promise<unknown>,
): Promise<void> {
  if (!switches.enabled || !(switches.screen || switches.network)) return void (await act());
  const before = switches.screen ? await world.capture() : "";
  await act();

  const began = Date.now();
  const [diffs, rx, tx]: [number[], number[], number[]] = [[], [], []];
  let [previous, hasChangedFromInitial] = ["", false];
  let totals: Traffic | undefined;
  for (;;) {
    if (switches.network) {
      const now = await world.traffic();
      rx.push(now.totalBytesReceived - (totals ?? now).totalBytesReceived);
      tx.push(now.totalBytesSent - (totals ?? now).totalBytesSent);
      totals = now;
    }
    const shot = switches.screen ? await world.capture() : "";
    const elapsed = Date.now() - began;
    const diffFromInitial: number = shot && !hasChangedFromInitial ? percentChanged(before, shot) : 0;
    const diffFromLast = previous ? percentChanged(previous, shot) : 0;
    if (previous) diffs.push(diffFromLast);
    previous = shot;
    hasChangedFromInitial ||= diffFromInitial > 0.1;
    const consecutiveFramesStable = diffs.length >= 2 && (diffFromLast < 0.1 || isFalling(diffs.slice(-10)));
    const screenSettled = !switches.screen || (hasChangedFromInitial && consecutiveFramesStable);
    const networkSettled = !switches.network || (isFalling(rx) && isFalling(tx));
    const isTimeout = elapsed > limitMs;

    const phases = { hasChangedFromInitial, consecutiveFramesStable };
    world.emit("redraw:status", {
      redraw: { enabled: switches.screen, settled: screenSettled, ...phases, diffFromInitial, diffFromLast },
      network: {
        enabled: switches.network,
        settled: networkSettled,
        rxBytes: rx.at(-1) ?? 0,
        txBytes: tx.at(-1) ?? 0,
      },
      timeout: { isTimeout, elapsed, max: limitMs },
    });
    if (isTimeout || (screenSettled && networkSettled)) {
      return world.emit("redraw:complete", {
        screenSettled,
        ...phases,
        networkSettled,
        isTimeout,
        timeElapsed: elapsed,
      });
    }
    await sleep(500);
  }
}
