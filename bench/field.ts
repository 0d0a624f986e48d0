// The recordings of real programs in `tests/fixtures/field`, as pictures and as sessions of PNGs.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { program as stillframe, root } from "../tests/support/stillframe.ts";
import { type Picture, pngOf } from "./inputs.ts";

const packs = join(root, "tests/fixtures/field");
export const programs = readdirSync(packs)
  .filter((file) => file.endsWith(".xz"))
  .map((file) => basename(file, ".xz"));

interface Run {
  frames: [t: number, changes: number[]][];
  network: [t: number, rx: number, tx: number, pending: number][];
  steps: { t: number; inputAt: number; command: string; label: string }[];
  end: number;
}

interface Pack {
  resolution: [number, number];
  runs: Record<string, Run>;
}

/** The picture is painted over for each frame. */
function unpack(program: string, name: string): Run & { pictures: () => Generator<[number, Picture]> } {
  const bytes = execFileSync("xz", ["-dc", join(packs, `${program}.xz`)], { maxBuffer: Infinity });
  const rows = bytes.subarray(bytes.indexOf("\n") + 1);
  const { resolution, runs } = JSON.parse(bytes.subarray(0, -rows.length).toString()) as Pack;
  const [[width, height], run] = [resolution, runs[name] as Run];
  function* pictures(): Generator<[number, Picture]> {
    const data = new Uint8Array(width * height * 4).fill(255);
    for (const [t, changes] of run.frames) {
      for (let at = 0; at < changes.length; at += 2) {
        const [y = 0, row = 0] = changes.slice(at, at + 2);
        for (let sample = 0; sample < width * 3; sample++)
          data[y * width * 4 + sample + Math.floor(sample / 3)] = rows[row * width * 3 + sample] ?? 0;
      }
      yield [t, { data, width, height }];
    }
  }
  return { ...run, pictures };
}

/** Every `stride`th frame, with the one before it. */
export function* fieldPairs(program: string, stride: number): Generator<[Picture, Picture]> {
  let [index, before]: [number, Picture?] = [0];
  for (const [, picture] of unpack(program, "usual").pictures()) {
    if (before) yield [before, { ...picture, data: picture.data.slice() }];
    before = ++index % stride === 0 ? { ...picture, data: picture.data.slice() } : undefined;
  }
}

/** Its folder, which is made once and kept under target/. It plays the run so many `times`. */
export function fieldSession(program: string, name = "usual", times = 1): string {
  const folder = join(root, `target/bench/field/${program}-${name}-${times}`);
  if (existsSync(folder)) return folder;
  const [draft, run] = [`${folder}.draft`, unpack(program, name)];
  mkdirSync(join(draft, "frames"), { recursive: true });
  const test = { file: `${program}.test.js`, name: program };
  const lines: object[] = [{ type: "session", version: 2, name: program, resolution: [1280, 800], test }];
  const [, received = 0, sent = 0] = run.network.at(-1) ?? [];
  for (let round = 0; round < times; round++) {
    const start = round * run.end;
    for (const [t, picture] of run.pictures()) {
      // So that no round repeats a frame of another.
      picture.data[picture.data.length - 2] = round;
      const image = `frames/${createHash("sha1").update(picture.data).digest("hex")}.png`;
      if (!existsSync(join(draft, image))) writeFileSync(join(draft, image), pngOf(picture));
      lines.push({ type: "frame", t: start + t, image });
    }
    for (const [t, rx, tx, pending] of run.network)
      lines.push({
        type: "network",
        t: start + t,
        rx: rx + round * received,
        tx: tx + round * sent,
        pending,
      });
    for (const [index, { t, inputAt, command, label }] of run.steps.entries()) {
      const location = `${test.file}:${round * run.steps.length + index + 1}`;
      lines.push({ type: "action", t: start + t, inputAt: start + inputAt, command, label, location });
    }
  }
  lines.push({ type: "end", t: times * run.end });
  writeLines(draft, lines);
  renameSync(draft, folder);
  return folder;
}

export function writeLines(folder: string, lines: object[]): void {
  writeFileSync(join(folder, "session.jsonl"), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
}

/** The same session as tiles, in a zip beside it. */
export function compact(session: string): string {
  execFileSync(stillframe, ["convert", session, `${session}.zip`, "--force"]);
  return `${session}.zip`;
}

/** A session's frames in a row, as ffmpeg takes them from a pipe. */
export function film(session: string): Buffer {
  const images = readFileSync(join(session, "session.jsonl"), "utf8").match(/frames\/\w+\.png/g) ?? [];
  return Buffer.concat(images.map((image) => readFileSync(join(session, image))));
}
