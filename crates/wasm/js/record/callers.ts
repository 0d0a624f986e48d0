// Where in the user's own code a call was made.

import { readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Caller } from "../settle.js";

const STACK_FRAME = /^\s*at (?:async )?(?:.*? \()?((?:file:|\/|\w:[\\/]).*):(\d+):\d+\)?$/;

export function fromWorkingFolder(file: string): string {
  return relative(process.cwd(), file).replaceAll(sep, "/");
}

/** The `file:line` of each caller in the user's own code, nearest first. */
export function callerLocations(): string[] {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 30;
  const lines = new Error().stack?.split("\n") ?? [];
  Error.stackTraceLimit = limit;
  const frames = lines.flatMap((text) => {
    const [, place, line] = STACK_FRAME.exec(text) ?? [];
    return place ? [{ file: place.startsWith("file:") ? fileURLToPath(place) : place, line }] : [];
  });
  // The first frame is this function's, whether the package was imported or required.
  const packageFolder = join(frames[0]?.file ?? "", "../..") + sep;
  return frames
    .filter(({ file }) => !file.startsWith(packageFolder) && !file.includes("node_modules"))
    .map(({ file, line }) => `${fromWorkingFolder(file)}:${line}`);
}

export function callerOfSettle(): Caller {
  return { location: callerLocations()[0], isSettleCalledAt };
}

function isSettleCalledAt(location: string): boolean {
  const [, file = "", line] = /^(.*):(\d+)$/.exec(location) ?? [];
  try {
    return /settle/i.test(readFileSync(file, "utf8").split("\n")[Number(line) - 1] ?? "");
  } catch {
    return false;
  }
}
