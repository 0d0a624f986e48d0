// The npm package in Chromium, and the inspector's time to open each kind of recording.

import { equal } from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import pixelmatch from "pixelmatch";
import { chromiumOptions } from "../../tests/support/browsers.ts";
import { root, startStillframe } from "../../tests/support/stillframe.ts";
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
  awaited: string,
): Promise<void> {
  const times: number[] = [];
  for (const size of [small, small * 10]) {
    const folder = mkdtempSync(join(tmpdir(), "stillframe-bench-"));
    make(join(folder, "input"), size);
    const [program, page] = [await startStillframe([join(folder, "input")]), await browser.newPage()];
    await page.goto(program.url, { waitUntil: "commit" });
    const shown = page.waitForFunction(`document.querySelector("${awaited}") && performance.now()`, null, {
      timeout: 120_000,
    });
    times.push(Number(await (await shown).jsonValue()));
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

const FRAME = ".screen canvas";
await measure("A Playwright trace", 1000, "frames", (path, size) => playwrightTrace(path, size, jpeg), FRAME);
await measure(
  "A Chrome trace, 0.7 MB a frame",
  40,
  "frames",
  (path, size) => chromeTrace(path, size, jpeg),
  FRAME,
);
await measure("Screenshots", 500, "images", (path, size) => screenshots(path, size, png), FRAME);
await measure("The ranking of corpus sessions", 50, "sessions", corpusSessions, ".choice");
await browser.close();
