// The batch commands from start to exit, each on an input and on one ten times its size.

import { equal, notEqual } from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "../../tests/support/stillframe.ts";
import { compact, fieldSession } from "../field.ts";
import { ms, table } from "../harness.ts";
import { longSession } from "../long-session.ts";
import { equalAsserts, runsOfFinds } from "../lookups.ts";
import { chromeTrace, corpusSessions, jpeg, playwrightTrace, png, screenshots } from "../traces.ts";

/** A command runs three times, unless that would take longer than this. */
const REPEAT_FOR_MS = 4000;

interface Answer {
  frames?: number;
  waits?: unknown[];
  sessions?: unknown[];
}

/** The arguments of a command for a size of input, which it makes. */
type Work = (size: number) => string[];

const folder = mkdtempSync(join(tmpdir(), "stillframe-bench-"));
const input = join(folder, "input");

function time(args: string[], check: (answer: Answer) => void): number {
  const times: number[] = [];
  while (times.length < 3 && times.reduce((sum, time) => sum + time, 0) < REPEAT_FOR_MS) {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(program, [...args, "--json"], { maxBuffer: Infinity });
    times.push(performance.now() - start);
    notEqual(status, 2, String(stderr));
    check(JSON.parse(String(stdout)) as Answer);
  }
  return Math.min(...times);
}

const row = table("Commands as whole processes", ["Work", "Sizes", "Small", "Large", "Growth"]);

function measure(
  name: string,
  small: number,
  unit: string,
  work: Work,
  count?: (answer: Answer) => unknown,
): void {
  const [short = NaN, long = NaN] = [small, small * 10].map((size) => {
    rmSync(input, { recursive: true, force: true });
    return time(work(size), (answer) => count && equal(count(answer), size));
  });
  const sizes = [small, small * 10].map((size) => size.toLocaleString("en")).join(" and ");
  row(name, `${sizes} ${unit}`, ms(short), ms(long), `${(long / short).toFixed(1)}x`);
}

function convert(make: (path: string, frames: number, image: Buffer) => void, image: Buffer): Work {
  return (frames) => {
    make(input, frames, image);
    return ["convert", input, join(folder, "output.zip"), "--force"];
  };
}

function check(make: (path: string, size: number) => void, ...options: string[]): Work {
  return (size) => {
    make(input, size);
    return ["check", input, ...options];
  };
}

/** A real program's run, played so many times. */
function real(command: string, ...options: string[]): Work {
  return (times) => [command, compact(fieldSession("jupyterlab", "usual", times)), ...options];
}

const frames = (answer: Answer): unknown => answer.frames;
const sessions = (answer: Answer): unknown => answer.sessions?.length;
const waits = (answer: Answer): unknown => answer.waits?.length;
measure("`convert` a Playwright trace", 1000, "frames", convert(playwrightTrace, jpeg), frames);
measure("`convert` a Chrome trace, 0.7 MB a frame", 40, "frames", convert(chromeTrace, jpeg), frames);
measure("`convert` screenshots", 500, "images", convert(screenshots, png), frames);
measure("`replay` at 1920x1080", 10, "steps", (steps) => ["replay", longSession(steps)], waits);
measure("`tune` at 1920x1080", 10, "steps", (steps) => ["tune", longSession(steps)]);
const html = ["--html", join(folder, "report.html"), "--force"];
measure("`check` corpus sessions", 50, "sessions", check(corpusSessions), sessions);
measure("`check --html`", 50, "sessions", check(corpusSessions, ...html), sessions);
measure("`check` two runs of equal asserts", 2000, "asserts", check(equalAsserts));
measure("`check` runs of 25 finds on five screens", 20, "runs", check(runsOfFinds), sessions);
const packed = (times: number): string[] => [
  "convert",
  fieldSession("jupyterlab", "usual", times),
  join(folder, "output.zip"),
  "--force",
];
measure("`convert` JupyterLab to tiles", 1, "rounds", packed);
measure("`replay` JupyterLab", 1, "rounds", real("replay"));
measure("`tune` JupyterLab", 1, "rounds", real("tune"));
measure("`learn` JupyterLab", 1, "rounds", real("learn", "--output", input));
measure("`check --html` JupyterLab", 1, "rounds", real("check", ...html));
rmSync(folder, { recursive: true });
