// The corpus, and seeded inputs of other kinds made from it.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { Frame, type Rect } from "stillframe";
import { corpus } from "../tests/support/stillframe.ts";

export interface Picture {
  data: Uint8Array;
  width: number;
  height: number;
}

export interface CorpusPair {
  a: string;
  b: string;
  kind: "identical" | "small" | "medium" | "large";
  pixels: number;
  pixelsQuarter: number;
}

export interface CorpusLookup {
  name: string;
  cached: string;
  current: string;
  box?: Rect;
  best?: { score: number };
}

export const corpusFile = (path: string): Buffer => readFileSync(join(corpus, path));
export const corpusPairs = (JSON.parse(corpusFile("pixels.json").toString()) as { pairs: CorpusPair[] })
  .pairs;
export const corpusLookups = JSON.parse(corpusFile("cache/cases.json").toString()) as CorpusLookup[];

/** At most `count` of the items, evenly spaced. */
export function sample<T>(items: T[], count: number): T[] {
  const step = Math.ceil(items.length / count);
  return items.filter((_, index) => index % step === 0);
}

export function corpusPicture(path: string): Picture {
  const frame = Frame.decode(corpusFile(path));
  const picture = { data: frame.rgba(), width: frame.width, height: frame.height };
  frame.free();
  return picture;
}

export function frameOf({ data, width, height }: Picture): Frame {
  return Frame.fromRgba(data, width, height);
}

/** Without alpha, as a browser writes a screenshot. */
export function pngOf({ data, width, height }: Picture): Buffer {
  return PNG.sync.write({ data: Buffer.from(data), width, height } as PNG, {
    colorType: 2,
    deflateStrategy: 0,
    deflateLevel: 3,
  });
}

export function drawn(
  width: number,
  height: number,
  level: (x: number, y: number, channel: number) => number,
): Picture {
  const data = new Uint8ClampedArray(width * height * 4).fill(255);
  for (let index = 0; index < width * height; index++) {
    for (let channel = 0; channel < 3; channel++) {
      data[index * 4 + channel] = level(index % width, Math.floor(index / width), channel);
    }
  }
  return { data: new Uint8Array(data.buffer), width, height };
}

/** Repeats the picture to fill another size, starting `down` rows from its top. */
export function tiled(source: Picture, width: number, height: number, down = 0): Picture {
  const start = (x: number, y: number): number =>
    (((y + down) % source.height) * source.width + (x % source.width)) * 4;
  return drawn(width, height, (x, y, channel) => source.data[start(x, y) + channel] ?? 0);
}

/** From 0 to 1, and the same for the same arguments. */
function random(x: number, y: number, seed: number): number {
  let bits = Math.imul(x, 0x27d4eb2d) ^ Math.imul(y, 0x165667b1) ^ Math.imul(seed, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  return (Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
}

export function noise(seed: number): Picture {
  return drawn(1366, 768, (x, y, channel) => random(x, y, seed * 3 + channel) * 255);
}

/** Detail at every scale, and grain, as in a photograph. `pan` moves the view, and the grain is new. */
export function photo(pan: number): Picture {
  const smooth = (x: number, y: number, cell: number, seed: number): number => {
    const [left, top, across, down] = [
      Math.floor(x / cell),
      Math.floor(y / cell),
      (x / cell) % 1,
      (y / cell) % 1,
    ];
    const along = (row: number): number =>
      random(left, row, seed) * (1 - across) + random(left + 1, row, seed) * across;
    return along(top) * (1 - down) + along(top + 1) * down - 0.5;
  };
  return drawn(1366, 768, (x, y, channel) => {
    const light =
      smooth(x + pan, y, 60, 1) * 130 + smooth(x + pan, y, 14, 2) * 70 + smooth(x + pan, y, 4, 3) * 40;
    return 125 + light + smooth(x + pan, y, 150, 4 + channel) * 110 + random(x, y, 9 + pan + channel) * 8;
  });
}

/** Pairs unlike the corpus's, each made when it is asked for. */
export function* otherPairs(): Generator<[name: string, a: Picture, b: Picture]> {
  const [before, after] = [
    corpusPicture("cache/zoom-125.cached.png"),
    corpusPicture("cache/row-inserted.current.png"),
  ];
  yield ["Full-page scroll", before, tiled(before, before.width, before.height, 100)];
  yield ["4K, rows moved", tiled(before, 3840, 2160), tiled(after, 3840, 2160)];
  yield ["Photo-like, panned", photo(0), photo(12)];
  yield ["Noise", noise(1), noise(2)];
}
