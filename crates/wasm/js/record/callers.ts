// Where in the user's own code a call was made.

import { readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Caller } from "../settle.js";

const STACK_FRAME = /^\s*at (?:async )?(?:.*? \()?((?:file:|\/|\w:[\\/]).*):(\d+):\d+\)?$/;

export function fromWorkingFolder(file: string): string {
  return relative(process.cwd(), file).replaceAll(sep, "/");
}

export interface StackFrame {
  file: string;
  line?: number | string;
}

function framesIn(stack: string | undefined): StackFrame[] {
  return (stack?.split("\n") ?? []).flatMap((text) => {
    const [, place, line] = STACK_FRAME.exec(text) ?? [];
    return place ? [{ file: place.startsWith("file:") ? fileURLToPath(place) : place, line }] : [];
  });
}

// The first frame is this file's, whether the package was imported or required.
export const packageFolder = join(framesIn(new Error().stack)[0]?.file ?? "", "../..") + sep;

function outsideFrames(): StackFrame[] {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 30;
  const { stack } = new Error();
  Error.stackTraceLimit = limit;
  return framesIn(stack).filter(({ file }) => !file.startsWith(packageFolder));
}

function isUsers({ file }: StackFrame): boolean {
  return !file.startsWith(packageFolder) && !file.includes("node_modules");
}

/** The `file:line` of each frame in the user's own code. */
export function locationsOf(frames: readonly StackFrame[]): string[] {
  const locations = frames.filter(isUsers).map(({ file, line }) => `${fromWorkingFolder(file)}:${line}`);
  return locations.filter((location, index) => location !== locations[index - 1]);
}

/** The nearest first. */
export function callerLocations(): string[] {
  return locationsOf(outsideFrames());
}

/** False for a call that a library makes on the user's behalf. */
export function isCalledByUser(): boolean {
  return outsideFrames().slice(0, 1).every(isUsers);
}

export function locationOfError(error: unknown): string | undefined {
  const { stack } = Object(error) as { stack?: unknown };
  return locationsOf(framesIn(typeof stack === "string" ? stack : undefined))[0];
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
