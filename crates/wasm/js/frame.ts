import { Pixels } from "./core.js";
import { Slot } from "./slot.js";

/** A box in whole pixels. */
export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

type Bytes = Uint8Array | Uint8ClampedArray | ArrayBuffer;

/** @internal Pass the result straight to the core; do not keep it. */
export let pixelsOf: (frame: Frame) => Pixels;
/** @internal */
export let frameOf: (pixels: Pixels) => Frame;

/** A decoded image. `free()` gives its memory back at once; a forgotten one is reclaimed later. */
export class Frame {
  readonly #slot: Slot;

  static {
    frameOf = (pixels) => new Frame(pixels);
    pixelsOf = (frame) => {
      if (!(frame instanceof Frame))
        throw new TypeError("expected a Frame; make one with Frame.decode(bytes)");
      return frame.#slot.pixels(frame);
    };
  }

  private constructor(pixels: Pixels) {
    if (!(pixels instanceof Pixels)) throw new TypeError("make a Frame with Frame.decode or Frame.fromRgba");
    this.#slot = new Slot(this, pixels);
  }

  /** Decodes the bytes of a PNG, JPEG or WebP file. */
  static decode(file: Bytes): Frame {
    return new Frame(Pixels.decode(bytesOf(file, "the image file")));
  }

  /** Copies four bytes a pixel, row by row, as in an `ImageData`. */
  static fromRgba(data: Bytes, width: number, height: number): Frame {
    return new Frame(
      Pixels.fromRgba(bytesOf(data, "the pixels"), whole(width, "width"), whole(height, "height")),
    );
  }

  get width(): number {
    return this.#slot.width;
  }

  get height(): number {
    return this.#slot.height;
  }

  /** A copy of the pixels. */
  rgba(): Uint8Array {
    return pixelsOf(this).rgba();
  }

  /** The bytes of a PNG file. */
  png(): Uint8Array {
    return pixelsOf(this).png();
  }

  /** Resizes as the TestDriver SDK does, byte for byte. */
  shrink(width: number, height: number): Frame {
    return new Frame(pixelsOf(this).shrink(whole(width, "width"), whole(height, "height")));
  }

  crop({ x, y, width, height }: Rect): Frame {
    return new Frame(
      pixelsOf(this).crop(whole(x, "x"), whole(y, "y"), whole(width, "width"), whole(height, "height")),
    );
  }

  free(): void {
    this.#slot.free();
  }

  [Symbol.dispose](): void {
    this.free();
  }
}

/** @internal Wasm would wrap or truncate any other number without a word. */
export function whole(value: number, name: string): number {
  if (value >>> 0 !== value)
    throw new RangeError(`${name} is ${String(value)}; give a whole number of 0 or more`);
  return value;
}

function bytesOf(data: Bytes, what: string): Uint8Array {
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  if (!ArrayBuffer.isView(data) || data.BYTES_PER_ELEMENT !== 1) {
    throw new TypeError(`give ${what} as bytes: a Uint8Array, a Buffer or an ArrayBuffer`);
  }
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}
