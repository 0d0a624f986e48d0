// Keeps forgotten frames from filling the wasm memory.
//
// A finalizer frees them, but only between tasks and after a collection. So past a budget the
// pixels used longest ago move to plain arrays, which the collector reclaims at any time.

import { Pixels } from "./core.js";

const BUDGET_BYTES = 768 * 2 ** 20;
/** A comparison needs two at once, whatever they weigh. */
const ALWAYS_KEPT = 2;

/** The least recently used first. */
const resident = new Set<Slot>();
let residentBytes = 0;
const forgotten = new FinalizationRegistry<Slot>((slot) => slot.free());

/** Holds a frame's pixels, in the wasm memory or outside it. */
export class Slot {
  readonly width: number;
  readonly height: number;
  #held: Pixels | Uint8Array | undefined;

  constructor(owner: object, pixels: Pixels) {
    this.width = pixels.width();
    this.height = pixels.height();
    this.#admit(owner, pixels);
  }

  /** Valid until a second other frame is used. */
  pixels(owner: object): Pixels {
    const held = this.#held;
    if (held === undefined) throw new Error("this frame was freed; call free() only after its last use");
    if (held instanceof Uint8Array) return this.#admit(owner, Pixels.fromRgba(held, this.width, this.height));
    resident.delete(this);
    resident.add(this);
    return held;
  }

  free(): void {
    if (this.#held instanceof Pixels) {
      this.#held.free();
      resident.delete(this);
      residentBytes -= this.width * this.height * 4;
      forgotten.unregister(this);
    }
    this.#held = undefined;
  }

  #admit(owner: object, pixels: Pixels): Pixels {
    this.#held = pixels;
    resident.add(this);
    residentBytes += this.width * this.height * 4;
    forgotten.register(owner, this, this);
    for (const oldest of resident) {
      if (residentBytes <= BUDGET_BYTES || resident.size <= ALWAYS_KEPT) break;
      const rgba = (oldest.#held as Pixels).rgba();
      oldest.free();
      oldest.#held = rgba;
    }
    return pixels;
  }
}
