// The npm package in Chromium, and the inspector's time to open each kind of recording.

import { equal } from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Page, chromium } from "@playwright/test";
import pixelmatch from "pixelmatch";
import { chromiumOptions } from "../../tests/support/browsers.ts";
import { stillframeJson } from "../../tests/support/sessions.ts";
import { root, startStillframe } from "../../tests/support/stillframe.ts";
import { compact, fieldSession, film } from "../field.ts";
import { ms, table } from "../harness.ts";
import { otherPairs, pngOf } from "../inputs.ts";
import { chromeTrace, corpusSessions, jpeg, playwrightTrace, png, screenshots } from "../traces.ts";

/** As text, so that no bundler's helpers get into it. */
const TIME_PACKAGE = `(async () => {
  const { Frame, diff, locate } = await import("/index.js");
  const files = await Promise.all(["/a.png", "/b.png"].map(async (path) => (await fetch(path)).bytes()));
  const [a, b] = files.map((file) => Frame.decode(file));
  const crop = a.crop({ x: 240, y: 130, width: 120, height: 40 });
  const shortest = (work) => Math.min(...Array.from({ length: 12 }, () => {
    const start = performance.now();
    work()?.free?.();
    return performance.now() - start;
  }));
  const works = [() => Frame.decode(files[0]), () => a.shrink(a.width >> 2, a.height >> 2), () => diff(a, b), () => locate(b, crop)];
  return { pixels: diff(a, b).pixels, times: works.map(shortest) };
})()`;

const browser = await chromium.launch(chromiumOptions);
const kernels = table("The npm package in Chromium", ["Screens", "Decode", "Resize", "Diff", "Locate"]);
for (const [name, a, b] of otherPairs()) {
  const page = await browser.newPage();
  const bodies: Record<string, Buffer | undefined> = {
    "/": Buffer.from(""),
    "/a.png": pngOf(a),
    "/b.png": pngOf(b),
  };
  await page.route("**/*", (route) => {
    const { pathname } = new URL(route.request().url());
    const body = bodies[pathname];
    return route.fulfill(
      body ? { body, contentType: "text/html" } : { path: join(root, "target/npm", pathname) },
    );
  });
  await page.goto("http://127.0.0.1/");
  const { pixels, times } = await page.evaluate<{ pixels: number; times: number[] }>(TIME_PACKAGE);
  equal(pixels, pixelmatch(a.data, b.data, undefined, a.width, a.height));
  kernels(name, ...times.map(ms));
  await page.close();
}

const opening = table("Opening in the inspector", ["Until it shows", "Sizes", "Small", "Large"]);

async function measure(
  name: string,
  small: number,
  unit: string,
  make: (path: string, size: number) => void,
  reach: (page: Page) => Promise<void>,
): Promise<void> {
  const times: number[] = [];
  for (const size of [small, small * 10]) {
    const folder = mkdtempSync(join(tmpdir(), "stillframe-bench-"));
    make(join(folder, "input"), size);
    const [program, page] = [await startStillframe([join(folder, "input")]), await browser.newPage()];
    page.setDefaultTimeout(300_000);
    await page.goto(program.url, { waitUntil: "commit" });
    await reach(page);
    times.push(await page.evaluate<number>("performance.now()"));
    await page.close();
    await program.stop();
    rmSync(folder, { recursive: true });
  }
  opening(
    name,
    `${[small, small * 10].map((size) => size.toLocaleString("en")).join(" and ")} ${unit}`,
    ...times.map(ms),
  );
}

/** Looks in every display frame, where a locator would look less and less often. */
async function until(page: Page, selector: string, text = ""): Promise<void> {
  await page.waitForFunction(
    `[...document.querySelectorAll("${selector}")].some((it) => it.textContent.includes("${text}"))`,
  );
}

async function press(page: Page, button: string): Promise<void> {
  await until(page, "button", button);
  await page.getByRole("button", { name: button, exact: true }).first().dispatchEvent("click");
}

const frame = (page: Page): Promise<void> => until(page, ".screen canvas");

async function firstRanks(page: Page): Promise<void> {
  await press(page, "Suite");
  await press(page, "Runs");
  await until(page, ".choice");
}

async function allRanks(page: Page): Promise<void> {
  await firstRanks(page);
  const isFinished = `!document.querySelector("aside").textContent.includes("So far")`;
  await page.waitForFunction(isFinished, null, { polling: 100 });
}

async function autoTune(page: Page): Promise<void> {
  await press(page, "Tune");
  await press(page, "Search for the best settings");
  await until(page, ".choice", "Best");
}

const rounds = (path: string, times: number): void =>
  cpSync(compact(fieldSession("jupyterlab", "usual", times)), path);

function tiledSessions(path: string, sessions: number): void {
  corpusSessions(`${path}-png`, sessions);
  mkdirSync(path);
  for (const name of readdirSync(`${path}-png`))
    stillframeJson("convert", join(`${path}-png`, name), join(path, name));
}

function video(path: string, times: number): void {
  const input = film(fieldSession("jupyterlab", "usual", times));
  const encoding = "-v error -f image2pipe -i - -c:v libx264 -preset veryfast -pix_fmt yuv420p -f mp4";
  execFileSync("ffmpeg", [...encoding.split(" "), path], { input });
}

await measure("A Playwright trace", 1000, "frames", (path, size) => playwrightTrace(path, size, jpeg), frame);
await measure(
  "A Chrome trace, 0.7 MB a frame",
  40,
  "frames",
  (path, size) => chromeTrace(path, size, jpeg),
  frame,
);
await measure("Screenshots", 500, "images", (path, size) => screenshots(path, size, png), frame);
await measure("A video of JupyterLab", 1, "rounds", video, frame);
await measure("Auto-tune of JupyterLab", 1, "rounds", rounds, autoTune);
await measure("The first ranks of corpus sessions", 50, "sessions", corpusSessions, firstRanks);
await measure("The whole ranking", 50, "sessions", corpusSessions, allRanks);
await measure("The same as tiles", 50, "sessions", tiledSessions, allRanks);
await browser.close();
