// Looks at the screen in the background, one request at a time. Nobody waits for it.

import { setTimeout as sleep } from "node:timers/promises";
import type { Look, Screen } from "../screen.js";

/** This long after a step, the screen is unlikely to still be answering it. */
const EAGER_MS = 10_000;
const IDLE_INTERVAL_MS = 1000;

export class Sampler {
  #holds = 0;
  #stepAt = performance.now();
  #stopped = false;

  constructor(
    private readonly screen: Screen,
    private readonly isReachable: () => boolean,
    private readonly saw: (look: Look) => void,
  ) {}

  async run(intervalMs: number): Promise<void> {
    let lookedAt = -Infinity;
    let failed = false;
    while (!this.#stopped) {
      const now = performance.now();
      const isEager = now - this.#stepAt < EAGER_MS && !failed;
      if (this.#isFree() && (isEager || now - lookedAt >= IDLE_INTERVAL_MS)) {
        lookedAt = now;
        failed = await this.#look().then(
          () => false,
          () => true,
        );
      }
      // The pause is never skipped, so a slow sandbox is left time for the test's own requests.
      await sleep(Math.max(intervalMs / 2, now + intervalMs - performance.now()), undefined, { ref: false });
    }
  }

  /** No request starts until the returned function is called. */
  hold(): () => void {
    let isHeld = true;
    this.#holds++;
    return () => {
      if (isHeld) this.#holds--;
      isHeld = false;
    };
  }

  stepped(): void {
    this.#stepAt = performance.now();
  }

  stop(): void {
    this.#stopped = true;
  }

  #isFree(): boolean {
    return !this.#stopped && this.#holds === 0 && this.isReachable();
  }

  async #look(): Promise<void> {
    const network = await this.screen.network?.().catch(() => undefined);
    if (!this.#isFree()) return;
    const image = await this.screen.screenshot();
    this.saw({ at: performance.now(), image, network });
  }
}
