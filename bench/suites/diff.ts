import { equal } from "node:assert/strict";
import { diff as blazediff } from "@blazediff/core";
import pixelmatch from "pixelmatch";
import { diff } from "stillframe";
import { fieldPairs } from "../field.ts";
import { compared, meanTimes, race, table } from "../harness.ts";
import { type Picture, corpusPairs, corpusPicture, frameOf, otherPairs, sample } from "../inputs.ts";

async function time(a: Picture, b: Picture): Promise<number[]> {
  const [first, second] = [frameOf(a), frameOf(b)];
  const ours = (): number => diff(first, second).pixels;
  const blaze = (): unknown => {
    const result = blazediff(a, b, { threshold: 0.1, antialiasing: true, metric: "yiq" });
    return result.kind === "compared" && result.count;
  };
  const reference = (): number => pixelmatch(a.data, b.data, undefined, a.width, a.height);
  equal(ours(), reference());
  equal(blaze(), reference());
  const copy = a.data.slice();
  const times = await race(ours, blaze, reference, () => Buffer.compare(a.data, copy));
  first.free();
  second.free();
  return times;
}

const row = table("Diff of decoded frames", [
  "Change",
  "Stillframe (wasm)",
  "@blazediff/core",
  "pixelmatch",
  "memcmp",
]);
const classes: number[][] = [];
for (const kind of ["small", "medium", "large"]) {
  const races: number[][] = [];
  for (const { a, b } of sample(
    corpusPairs.filter((pair) => pair.kind === kind),
    12,
  )) {
    races.push(await time(corpusPicture(a), corpusPicture(b)));
  }
  classes.push(meanTimes(races));
  row(`Corpus, ${kind} (${races.length} pairs)`, ...compared(meanTimes(races)));
}
row("**Corpus, mean of the three**", ...compared(meanTimes(classes)));
const real: number[][] = [];
for (const [a, b] of ["gitea", "gimp", "code-server"].flatMap((program) => [...fieldPairs(program, 25)])) {
  if (a.data.filter((level, at) => level !== b.data[at]).length < a.data.length / 100)
    real.push(await time(a, b));
}
const [[still] = []] = fieldPairs("gitea", 25);
if (still)
  row("A real program, unchanged", ...compared(await time(still, { ...still, data: still.data.slice() })));
row(`Real programs, small (${real.length} pairs)`, ...compared(meanTimes(real)));
for (const [name, a, b] of otherPairs()) row(name, ...compared(await time(a, b)));
