// Knows a recording's latest input and the screen before it, for a wait that starts afterwards.

import type { Counters, Look, PastStep } from "../screen.js";

/** A step is written when it returns, and by then a page load has painted a few dozen frames at most. */
const MOST_LOOKS = 48;

export class Steps {
  latest: PastStep | undefined;
  #count = 0;
  #network: Counters | undefined;
  readonly #looks: Look[] = [];
  readonly #turns = new Map<string, number>();

  /** Times are by `performance.now()`. */
  saw(at: number, image: Uint8Array): void {
    if (this.#looks.push({ at, image, network: this.#network }) > MOST_LOOKS) this.#looks.shift();
  }

  counted(network: Counters): void {
    this.#network = network;
  }

  /** Returns its id. */
  add(command: string, label: string | undefined, inputAt: number, at: number): string {
    const name = JSON.stringify([command, label]);
    const turn = this.#turns.get(name) ?? 0;
    this.#turns.set(name, turn + 1);
    this.#looks.splice(
      0,
      this.#looks.findLastIndex((look) => look.at < inputAt),
    );
    const [shown] = this.#looks;
    const before = shown && shown.at < inputAt ? { ...shown, at: inputAt } : undefined;
    this.latest = { id: String(++this.#count), command, label, turn, at, before };
    return this.latest.id;
  }

  /** A step has one wait. Another starts from the screen as it then is. */
  waited(): void {
    if (this.latest) this.latest.before = undefined;
  }
}
