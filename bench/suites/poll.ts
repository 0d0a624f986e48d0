// One poll of a wait: decode the screenshot, shrink it, and compare it with the one before.

import { equal } from "node:assert/strict";
import Jimp from "jimp";
import pixelmatch from "pixelmatch";
import { Frame, diff } from "stillframe";
import { compared, meanTimes, race, table } from "../harness.ts";
import { corpusFile, corpusPairs, otherPairs, pngOf, sample } from "../inputs.ts";

function quarter(file: Buffer): Frame {
  const full = Frame.decode(file);
  const shrunk = full.shrink(Math.floor(full.width / 4), Math.floor(full.height / 4));
  full.free();
  return shrunk;
}

async function jimpQuarter(file: Buffer): Promise<Jimp["bitmap"]> {
  const image = await Jimp.read(file);
  return image.resize(Math.floor(image.getWidth() / 4), Math.floor(image.getHeight() / 4)).bitmap;
}

async function time(before: Buffer, now: Buffer): Promise<number[]> {
  const [last, jimpLast] = [quarter(before), await jimpQuarter(before)];
  const ours = (): number => {
    const next = quarter(now);
    const { pixels } = diff(last, next);
    next.free();
    return pixels;
  };
  // The SDK also writes the shrunk image to a PNG file and reads it back, which is left out here.
  const sdk = async (): Promise<number> =>
    pixelmatch(jimpLast.data, (await jimpQuarter(now)).data, undefined, jimpLast.width, jimpLast.height);
  equal(ours(), await sdk());
  return race(ours, sdk);
}

const row = table("One poll: PNG bytes, resize, diff", [
  "Screens",
  "Stillframe (wasm)",
  "Jimp, pngjs, pixelmatch",
]);
const races: number[][] = [];
for (const { a, b } of sample(corpusPairs, 12)) races.push(await time(corpusFile(a), corpusFile(b)));
row(`**Corpus (${races.length} pairs)**`, ...compared(meanTimes(races)));
for (const [name, a, b] of otherPairs()) row(name, ...compared(await time(pngOf(a), pngOf(b))));
