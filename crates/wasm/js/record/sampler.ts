// Looks at the screen in the background, one request at a time. Nobody waits for it.

import { setTimeout as sleep } from "node:timers/promises";
import type { Counters, Look, Screen } from "../screen.js";

/** Two equal looks no further apart than this are taken to show a still screen between them. */
const LONGEST_PAUSE_MS = 2000;
/** The pause is this share of the time that the screen has rested, and so is the error of a ready time. */
const SHARE_OF_REST = 1 / 2;
/** A clock or a caret never rests, so the pause also grows with the time since the last step. */
const SHARE_SINCE_STEP = 1 / 4;
/** A look this recent still stands for the screen when the recording ends. */
const FRESH_MS = 500;
/** The end of a test waits no longer for one. */
const LAST_LOOK_MS = 1500;

export class Sampler {
  #holds = 0;
  /** How often it has been held. */
  #interruptions = 0;
  #stepAt = performance.now();
  #changedAt = -Infinity;
  /** When the last look began, and when its screenshot was in. */
  #lookedAt = -Infinity;
  #sawAt = -Infinity;
  #image: Uint8Array | undefined;
  #hasFailed = false;
  #owesCounters = false;
  #isRunning = false;
  /** The one that is under way. */
  #look: Promise<void> | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly isReachable: () => boolean,
    private readonly witness: { saw(look: Look): void; traffic(network: Counters): void },
  ) {}

  async run(shortestMs: number): Promise<void> {
    for (this.#isRunning = true; this.#isRunning;) {
      const now = performance.now();
      const dueAt = Math.min(this.#sawAt + this.#pause(now), this.#lookedAt + LONGEST_PAUSE_MS);
      if (this.#isFree() && now >= Math.max(dueAt, this.#lookedAt + shortestMs)) {
        await (this.#look = this.#lookOnce());
        this.#look = undefined;
      } else if (this.#isFree() && this.#owesCounters) {
        await this.#readCounters();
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

  /** The test's own screenshot is as good as one of ours, but comes without the counters. */
  othersLooked(image: Promise<Uint8Array | undefined>): void {
    const at = (this.#lookedAt = this.#sawAt = performance.now());
    this.#owesCounters = true;
    void image.then((seen) => seen && this.#compare(seen, at));
  }

  /** Finishes the look that is under way, or takes a last one if the screen has gone unseen for long. */
  async stop(): Promise<void> {
    const isOverdue = this.#isRunning && !this.#hasFailed && performance.now() - this.#sawAt > FRESH_MS;
    this.#isRunning = false;
    const look = this.#look ?? (isOverdue && this.#isFree() ? this.#lookOnce() : undefined);
    const patience = new AbortController();
    await Promise.race([look, sleep(LAST_LOOK_MS, undefined, patience)]).finally(() => patience.abort());
  }

  #pause(now: number): number {
    const rested = now - Math.max(this.#stepAt, this.#changedAt);
    const pause = Math.max(rested * SHARE_OF_REST, (now - this.#stepAt) * SHARE_SINCE_STEP);
    return this.#hasFailed ? Infinity : pause;
  }

  #isFree(): boolean {
    return this.#holds === 0 && this.isReachable();
  }

  async #lookOnce(): Promise<void> {
    this.#lookedAt = performance.now();
    this.#hasFailed = await this.#tryToLook().then(
      () => false,
      () => true,
    );
    this.#sawAt = performance.now();
  }

  async #tryToLook(): Promise<void> {
    await this.#readCounters();
    if (!this.#isFree()) return;
    const interruptions = this.#interruptions;
    const shot = await this.screen.screenshot();
    const at = performance.now();
    // It could be from either side of an input, or older than a screenshot that came before it.
    if (interruptions !== this.#interruptions) return;
    const image = await shot.image();
    this.#compare(image, at);
    this.witness.saw({ at, image });
  }

  async #readCounters(): Promise<void> {
    this.#owesCounters = false;
    const network = await this.screen.network?.().catch(() => undefined);
    if (network) this.witness.traffic(network);
  }

  #compare(image: Uint8Array, at: number): void {
    if (this.#image && Buffer.compare(image, this.#image) !== 0) this.#changedAt = at;
    this.#image = image;
  }
}
