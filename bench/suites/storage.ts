// Real programs' recordings as PNGs, as lossless H.264 and as tiles: their bytes, and the work to judge them.

import { deepEqual } from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { program } from "../../tests/support/stillframe.ts";
import { compact, fieldSession, film, programs } from "../field.ts";
import { ms, table } from "../harness.ts";

const H264 = "-v error -f image2pipe -i - -c:v libx264rgb -qp 0 -preset veryfast -f h264 -".split(" ");
/** Bash's `times` ends with the user and the system time of what the shell has run. */
const TIMED = '"$@"; times';

/** The verdicts, and the least processor time that they took. */
function replay(session: string): [unknown, number] {
  const runs = [1, 2, 3].map(() => {
    const args = ["-c", TIMED, "-", program, "replay", session, "--json"];
    const [json = "", ...times] = execFileSync("bash", args, { encoding: "utf8" }).split(/0m([\d.]+)s/);
    const [user, system] = times.filter((_, index) => index % 2 === 0).slice(-2);
    return {
      waits: (JSON.parse(json) as { waits: unknown }).waits,
      time: (Number(user) + Number(system)) * 1000,
    };
  });
  return [runs[0]?.waits, Math.min(...runs.map(({ time }) => time))];
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(2)} MB`;
const columns = ["Program", "PNGs", "H.264", "Tiles", "`replay` of PNGs", "`replay` of tiles"];
const row = table("Recordings of real programs", columns);

function print(name: string, [pngs = 0, video = 0, tiles = 0, slow = 0, quick = 0]: number[]): void {
  const share = (part: number, whole: number): string => `(${Math.round((part / whole) * 100)} %)`;
  const stored = `${megabytes(tiles)} ${share(tiles, video)}`;
  row(name, megabytes(pngs), megabytes(video), stored, ms(slow), `${ms(quick)} ${share(quick, slow)}`);
}

const figures = programs.map((name) => {
  const session = fieldSession(name);
  const [zip, frames] = [compact(session), join(session, "frames")];
  const [[expected, slow], [verdicts, quick]] = [replay(session), replay(zip)];
  deepEqual(verdicts, expected);
  const pngs = sum(readdirSync(frames).map((file) => statSync(join(frames, file)).size));
  const own = [
    pngs,
    execFileSync("ffmpeg", H264, { input: film(session), maxBuffer: Infinity }).length,
    statSync(zip).size,
    slow,
    quick,
  ];
  print(name, own);
  return own;
});
print(
  "**All**",
  [0, 1, 2, 3, 4].map((column) => sum(figures.map((own) => own[column] ?? NaN))),
);
