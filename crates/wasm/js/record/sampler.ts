// Looks at the screen in the background, one request at a time. Nobody waits for it.

import { setTimeout as sleep } from "node:timers/promises";
import type { Look, Screen } from "../screen.js";

/** Two equal looks no further apart than this are taken to show a still screen between them. */
const LONGEST_PAUSE_MS = 2000;
/** The pause is this share of the time that the screen has rested, and so is the error of a ready time. */
const SHARE_OF_REST = 1 / 3;
/** A clock or a caret never rests, so the pause also grows with the time since the last step. */
const SHARE_SINCE_STEP = 1 / 8;

export class Sampler {
  #holds = 0;
  /** How often it has been held. */
  #interruptions = 0;
  #stepAt = performance.now();
  #changedAt = -Infinity;
  #lookedAt = -Infinity;
  #image: Uint8Array | undefined;
  #hasFailed = false;
  #isStopped = false;
  #download: Promise<unknown> | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly isReachable: () => boolean,
    private readonly witness: { saw(look: Look): void },
  ) {}

  async run(shortestMs: number): Promise<void> {
    while (!this.#isStopped) {
      const now = performance.now();
      if (this.#isFree() && now - this.#lookedAt >= Math.max(shortestMs, this.#pause(now))) {
        this.#lookedAt = now;
        this.#hasFailed = await this.#look().then(
          () => false,
          () => true,
        );
      }
      // The sleep is never skipped, so a slow sandbox is left time for the test's own requests.
      const untilDue = this.#lookedAt + shortestMs + 1 - performance.now();
      await sleep(Math.max(shortestMs / 2, untilDue), undefined, { ref: false });
    }
  }

  /** No request starts until the returned function is called, and one that is under way is dropped. */
  hold(): () => void {
    let isHeld = true;
    this.#holds++;
    this.#interruptions++;
    return () => {
      if (isHeld) this.#holds--;
      isHeld = false;
    };
  }

  stepped(): void {
    this.#stepAt = performance.now();
  }

  /** The test's own screenshot is as good as one of ours. */
  othersLooked(): void {
    this.#lookedAt = performance.now();
  }

  /** Waits only for a screenshot that has been taken already. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#download;
  }

  #pause(now: number): number {
    const rested = now - Math.max(this.#stepAt, this.#changedAt);
    const pause = Math.max(rested * SHARE_OF_REST, (now - this.#stepAt) * SHARE_SINCE_STEP);
    return this.#hasFailed ? LONGEST_PAUSE_MS : Math.min(pause, LONGEST_PAUSE_MS);
  }

  #isFree(): boolean {
    return !this.#isStopped && this.#holds === 0 && this.isReachable();
  }

  async #look(): Promise<void> {
    const network = await this.screen.network?.().catch(() => undefined);
    if (!this.#isFree()) return;
    const [networkAt, interruptions] = [performance.now(), this.#interruptions];
    const shot = await this.screen.screenshot();
    const at = performance.now();
    // It could be from either side of an input, or older than a screenshot that came before it.
    if (interruptions !== this.#interruptions || this.#isStopped) return;
    const seen = Promise.resolve(shot.image()).then((image) => {
      if (this.#image && Buffer.compare(image, this.#image) !== 0) this.#changedAt = at;
      this.#image = image;
      this.witness.saw({ at, image, network, networkAt });
    });
    this.#download = seen.catch(() => {});
    await seen;
  }
}
