// `stillframe diff` from start to exit.

import { equal, ok } from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getBinaryPath } from "@blazediff/bin";
import pixelmatch from "pixelmatch";
import { corpus, program } from "../../tests/support/stillframe.ts";
import { compared, meanTimes, race, table } from "../harness.ts";
import { corpusPairs, otherPairs, pngOf, sample } from "../inputs.ts";

// The programs themselves, without the Node scripts that npm puts in front of them.
const odiff = createRequire(import.meta.url)(`@odiff/${process.platform}-${process.arch}`) as string;
const blazediff = getBinaryPath();
/** Node is slow to start a process, so a shell starts each and reads the clock around it. */
const TIMED = 'for _ in 1 2 3; do start=$EPOCHREALTIME; "$@" >/dev/null; echo $start $EPOCHREALTIME; done';

async function time(a: string, b: string, pixels: number): Promise<number[]> {
  const commands = [
    [program, "diff", a, b, "--json"],
    [odiff, a, b, "--antialiasing", "--parsable-stdout"],
    [blazediff, a, b, "--antialiasing"],
  ];
  const [ours = "", ...peers] = commands.map(([name = "", ...args]) =>
    spawnSync(name, args).stdout.toString(),
  );
  equal((JSON.parse(ours) as { pixels: number }).pixels, pixels);
  // The peers have their own rounding and anti-aliasing test, so their counts are only near.
  for (const output of peers) {
    const count = Number(/\d+/.exec(output)?.[0]);
    ok(Math.abs(count - pixels) <= 20 + pixels / 4, `a peer printed ${output} for ${pixels} pixels`);
  }

  const best = commands.map(() => Infinity);
  const timed = (command: string[], index: number) => (): void => {
    const shell = spawnSync("bash", ["-c", TIMED, "bash", ...command], {
      env: { ...process.env, LC_ALL: "C" },
    });
    for (const line of shell.stdout.toString().trim().split("\n")) {
      const [start = NaN, end = NaN] = line.split(" ").map(Number);
      best[index] = Math.min(best[index] ?? Infinity, (end - start) * 1000);
    }
  };
  await race(...commands.map(timed));
  return best;
}

const row = table("Diff as a whole process", ["Screens", "`stillframe diff`", "odiff", "@blazediff/bin"]);
const races: number[][] = [];
for (const { a, b, pixels } of sample(
  corpusPairs.filter((pair) => pair.kind !== "identical"),
  12,
)) {
  races.push(await time(join(corpus, a), join(corpus, b), pixels));
}
row(`**Corpus (${races.length} pairs)**`, ...compared(meanTimes(races)));

const folder = mkdtempSync(join(tmpdir(), "stillframe-bench-"));
const [first, second] = [join(folder, "a.png"), join(folder, "b.png")];
for (const [name, a, b] of otherPairs()) {
  writeFileSync(first, pngOf(a));
  writeFileSync(second, pngOf(b));
  row(name, ...compared(await time(first, second, pixelmatch(a.data, b.data, undefined, a.width, a.height))));
}
rmSync(folder, { recursive: true });
