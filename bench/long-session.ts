// A long session at 1920x1080, with ten frames a second and an action every 3.6 s.

import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../tests/support/stillframe.ts";
import { writeLines } from "./field.ts";
import { type Picture, corpusPicture, frameOf, tiled } from "./inputs.ts";

const FRAME_MS = 100;
const FRAMES_A_STEP = 36;
const DISTINCT_A_STEP = 10;

function paint(
  { data, width }: Picture,
  left: number,
  top: number,
  size: [number, number],
  colour: number,
): void {
  const pixels = new Uint32Array(data.buffer);
  for (let y = top; y < top + size[1]; y++) pixels.fill(colour, y * width + left, y * width + left + size[0]);
}

/** The screen `frame` frames into a step: a panel slides in, a small thing turns, and then the page changes. */
function screen(pages: Picture[], step: number, frame: number): Picture {
  const isDone = frame === DISTINCT_A_STEP - 1;
  const page = pages[(step + Number(isDone)) % pages.length] as Picture;
  const picture = { ...page, data: page.data.slice() };
  for (let bit = 0; bit < 10; bit++) {
    paint(
      picture,
      20 + bit * 12,
      1050,
      [10, 10],
      ((step + Number(isDone)) >> bit) & 1 ? 0xff202020 : 0xffe0e0e0,
    );
  }
  if (!isDone)
    paint(picture, 1920 - 150 * Math.min(frame + 1, 4), 60, [150 * Math.min(frame + 1, 4), 900], 0xfff8e8d8);
  if (!isDone && frame >= 4)
    paint(picture, 1600 + (frame % 3) * 6, 500 + (frame % 2) * 6, [8, 8], 0xffd04020);
  return picture;
}

/** Its folder. It is made once, and kept under target/. */
export function longSession(steps: number): string {
  const folder = join(root, `target/bench/session-${steps}`);
  if (existsSync(folder)) return folder;
  console.error(`Making a session of ${steps} steps, once.`);
  const draft = `${folder}.draft`;
  mkdirSync(join(draft, "frames"), { recursive: true });
  const pages = [
    "zoom-125.cached",
    "identical.cached",
    "row-inserted.current",
    "assert-payment-failed.cached",
  ].map((name) => tiled(corpusPicture(`cache/${name}.png`), 1920, 1080));
  const lines: object[] = [
    {
      type: "session",
      version: 1,
      name: "long",
      os: "linux",
      resolution: [1920, 1080],
      options: { redraw: true },
    },
  ];
  let shown = "";
  const store = (step: number, frame: number): void => {
    shown = `frames/${step + 1}-${frame}.png`;
    const pixels = frameOf(screen(pages, step, frame));
    writeFileSync(join(draft, shown), pixels.png());
    pixels.free();
  };
  store(-1, DISTINCT_A_STEP - 1);
  for (let step = 0, rx = 0, tx = 0; step < steps; step++) {
    const start = step * FRAMES_A_STEP * FRAME_MS;
    // Every seventh answer is slow, and its wait early.
    const pace = step % 7 === 6 ? 2 : 1;
    lines.push({ type: "action", t: start + 250, command: "click", label: `Button ${step + 1}` });
    for (let frame = 0; frame < FRAMES_A_STEP; frame++) {
      const [t, moved] = [start + frame * FRAME_MS, frame < 7 ? frame - 3 : 3 + (frame - 6) / pace];
      if (Number.isInteger(moved) && moved >= 0 && moved < DISTINCT_A_STEP) store(step, moved);
      if (moved === 0) lines.push({ type: "network", t, rx, tx: (tx += 900) });
      if (moved === DISTINCT_A_STEP - 2) lines.push({ type: "network", t, rx: (rx += 48_000), tx });
      lines.push({ type: "frame", t, image: shown });
    }
  }
  lines.push({ type: "end", t: steps * FRAMES_A_STEP * FRAME_MS });
  writeLines(draft, lines);
  renameSync(draft, folder);
  return folder;
}
