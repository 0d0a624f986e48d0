// The bytes that the recorder writes for pages that never rest.

import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { Frame, diff } from "stillframe";
import { record } from "stillframe/playwright";
import { expect, onTestFinished, test } from "vitest";
import { chromiumOptions } from "../support/browsers.ts";
import { lastFrame, sessionLines } from "../support/sessions.ts";

async function recording(content) {
  const [browser, dir] = [await chromium.launch(chromiumOptions), mkdtempSync(join(tmpdir(), "stillframe-"))];
  onTestFinished(() => browser.close().then(() => rmSync(dir, { recursive: true })));
  const page = await browser.newPage({ viewport: { width: 800, height: 600 } });
  await page.setContent(content);
  const recorder = record(page, { dir, live: false });
  const [path, stop] = [recorder.path, () => recorder.stop()];
  const sizes = () =>
    readdirSync(join(path, "frames")).map((name) => statSync(join(path, "frames", name)).size);
  return { page, path, stop, sizes };
}

test("a spinner on a page of text costs only its own pixels", async () => {
  const text = Array.from({ length: 900 }, (_, index) => (index * 7919).toString(36)).join(" ");
  const { stop, sizes } = await recording(`<style>@keyframes turn { to { rotate: 1turn } }</style>
    <div style="width:20px;height:20px;border:3px solid teal;border-top-color:white;border-radius:50%;
      animation:turn 0.77s linear infinite"></div>${text}`);
  await expect.poll(() => sizes().length, { timeout: 20_000 }).toBeGreaterThan(20);
  await stop();
  const [whole, next] = sizes().sort((a, b) => b - a);
  expect([whole > 20_000, next < 2000]).toEqual([true, true]);
});

test("a page of video is thinned, says so, and keeps the frame on which it rests", async () => {
  const { page, path, stop, sizes } = await recording(`<body style="margin:0;overflow:hidden">
    <canvas width=800 height=600></canvas><script>
    const [canvas, noise] = [document.querySelector("canvas").getContext("2d"), new ImageData(800, 600)];
    window.playing = setInterval(() => {
      for (let at = 0; at < noise.data.length; at++) noise.data[at] = at % 4 === 3 ? 255 : Math.random() * 256;
      canvas.putImageData(noise, 0, 0);
    }, 100);</script>`);
  await expect.poll(() => sessionLines(path, "warning"), { timeout: 40_000 }).toHaveLength(1);
  await page.waitForTimeout(3000);
  await page.evaluate("clearInterval(playing)");
  await page.waitForTimeout(2000);
  await stop();

  const [{ t, message }, end] = [sessionLines(path, "warning")[0], sessionLines(path).at(-1).t];
  expect(message).toMatch(/^From 0:\d\d.*thinned to 500\.0 kB\/s/);
  expect(sessionLines(path, "gap").map((gap) => gap.t)).toContain(t);
  const total = sizes().reduce((sum, size) => sum + size);
  expect(total).toBeLessThan(8e6 + end * 500 + 3 * Math.max(...sizes()));
  expect(diff(lastFrame(path), Frame.decode(await page.screenshot()), { threshold: 0 }).pixels).toBe(0);
}, 60_000);
