import { ok } from "node:assert/strict";
import { createRequire } from "node:module";
import type * as OpenCv from "@techstark/opencv-js";
import { type Frame, type Rect, locate } from "stillframe";
import { fieldPairs } from "../field.ts";
import { compared, meanTimes, race, table } from "../harness.ts";
import {
  type Picture,
  corpusLookups,
  corpusPicture,
  drawn,
  frameOf,
  noise,
  photo,
  tiled,
} from "../inputs.ts";

// The module is a thenable that resolves to itself, so it cannot be imported or awaited.
const cv = createRequire(import.meta.url)("@techstark/opencv-js") as typeof OpenCv & {
  then(ready: () => void): void;
};
await new Promise<void>((ready) => cv.then(() => ready()));

function matrix(frame: Frame): OpenCv.Mat {
  const result = new cv.Mat(frame.height, frame.width, cv.CV_8UC4);
  result.data.set(frame.rgba());
  cv.cvtColor(result, result, cv.COLOR_RGBA2RGB);
  return result;
}

async function time(cached: Picture, box: Rect, current: Picture): Promise<number[]> {
  const [screen, crop] = [frameOf(current), frameOf(cached).crop(box)];
  const [screenMatrix, cropMatrix, scores, noMask] = [
    matrix(screen),
    matrix(crop),
    new cv.Mat(),
    new cv.Mat(),
  ];
  const ours = (): number => locate(screen, crop).score;
  const peer = (): number => {
    cv.matchTemplate(screenMatrix, cropMatrix, scores, cv.TM_CCOEFF_NORMED);
    return cv.minMaxLoc(scores, noMask).maxVal;
  };
  ok(Math.abs(ours() - peer()) < 1e-4, `our best score is ${ours()}, and OpenCV's ${peer()}`);
  const times = await race(ours, peer);
  for (const used of [screenMatrix, cropMatrix, scores, noMask]) used.delete();
  return times;
}

const row = table("Best place for a crop on the whole screen", ["Crop", "Stillframe (wasm)", "opencv.js"]);
const [unchanged, changed]: [number[][], number[][]] = [[], []];
for (const { cached, current, box, best } of corpusLookups) {
  if (box === undefined || best === undefined) continue;
  const times = await time(corpusPicture(`cache/${cached}`), box, corpusPicture(`cache/${current}`));
  (best.score > 0.99999 ? unchanged : changed).push(times);
}
row(`Corpus, unchanged or moved (${unchanged.length} cases)`, ...compared(meanTimes(unchanged)));
row(`**Corpus, changed or gone (${changed.length} cases)**`, ...compared(meanTimes(changed)));

const [saved, deleted] = [
  corpusPicture("cache/identical.cached.png"),
  corpusPicture("cache/save-becomes-delete.current.png"),
];
const button = { x: 353, y: 596, width: 112, height: 37 };
const patch = { x: 500, y: 300, width: 200, height: 120 };
const stripes = (light: number): Picture =>
  drawn(1366, 768, (_, y) => (y % 8 < 4 ? light : 40 + (y % 4) * (light % 7)));
row("4K, changed", ...compared(await time(saved, button, tiled(deleted, 3840, 2160))));
row("Photo-like, panned", ...compared(await time(photo(0), patch, photo(12))));
row("Noise, gone", ...compared(await time(noise(1), patch, noise(2))));
const panel = { x: 60, y: 60, width: 300, height: 200 };
const window = { x: 60, y: 60, width: 1200, height: 700 };
const slopes = (shift: number): Picture =>
  drawn(1366, 768, (x, y, channel) => [x / 6 + shift, y / 3.1 + shift * 0.3, 100 + shift][channel] ?? 0);
const pages = [...fieldPairs("gitea", 40)];
const [[early] = [], [late] = []] = [pages[1], pages.at(-1)];
if (early && late) {
  row(
    "A real program, gone, 120x40",
    ...compared(await time(early, { ...panel, width: 120, height: 40 }, late)),
  );
  row("A real program, gone, 1200x700", ...compared(await time(early, window, late)));
}
row("Noise, gone, 1200x700", ...compared(await time(noise(1), window, noise(2))));
row("Colour slopes, changed, 300x200", ...compared(await time(slopes(0), panel, slopes(3.4))));
row("Stripes, changed (100,000 ties)", ...compared(await time(stripes(210), patch, stripes(216))));
