// Suites whose tests look for the same things again and again, on screens of a real program.

import { linkSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fieldPairs, writeLines } from "./field.ts";
import { pngOf, sample } from "./inputs.ts";

const screens = sample([...fieldPairs("node-red", 10)], 5).map(([picture]) => pngOf(picture));

function writeRuns(path: string, runs: number, lookups: object[]): void {
  for (let run = 0; run < runs; run++) {
    const folder = join(path, String(run));
    mkdirSync(folder, { recursive: true });
    for (const [index, png] of screens.entries()) {
      if (run === 0) writeFileSync(join(folder, `${index}.png`), png);
      else linkSync(join(path, `0/${index}.png`), join(folder, `${index}.png`));
    }
    const [startedAt, options] = [new Date(run * 60_000).toISOString(), { cacheKey: "key" }];
    writeLines(folder, [
      { type: "session", version: 2, name: "flow", resolution: [1280, 800], options, startedAt },
      { type: "frame", t: 0, image: "0.png" },
      ...lookups.map((lookup, index) => ({ type: "lookup", t: index * 100, ...lookup })),
      { type: "end", t: lookups.length * 100, passed: true },
    ]);
  }
}

export function equalAsserts(path: string, count: number): void {
  const assert = { command: "assert", description: "the flow is shown", image: "0.png", passed: true };
  writeRuns(path, 2, new Array<object>(count).fill(assert));
}

export function runsOfFinds(path: string, runs: number): void {
  const finds = Array.from({ length: 25 }, (_, index) => ({
    command: "find",
    description: `node ${index}`,
    image: `${index % screens.length}.png`,
    boxes: [{ x: 20, y: 200 + index * 20, width: 140, height: 32 }],
  }));
  writeRuns(path, runs, finds);
}
