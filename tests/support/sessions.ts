// Reading what a recorder wrote, by hand and through the real program.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Frame } from "stillframe";
import { program } from "./stillframe.ts";

export type Line = { type: string } & Record<string, unknown>;

export function sessionText(folder: string): string {
  return readFileSync(join(folder, "session.jsonl"), "utf8");
}

export function sessionLines(folder: string, type?: string): Line[] {
  const lines = sessionText(folder)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as Line);
  return lines.filter((line) => type === undefined || line.type === type);
}

/** What a command prints with `--json`. A finding is no error. */
export function stillframeJson(...args: string[]): unknown {
  const { status, stdout, stderr } = spawnSync(program, [...args, "--json"], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  if (status !== 0 && status !== 1) throw new Error(stderr);
  return JSON.parse(stdout);
}

export function lastFrame(session: string): Frame {
  execFileSync(program, ["frame", session, `${session}.png`]);
  const frame = Frame.decode(readFileSync(`${session}.png`));
  rmSync(`${session}.png`);
  return frame;
}
