// The demo's spinner case under Playwright. As a program, it records a video of it.

import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type Page, chromium } from "@playwright/test";
import { chromiumOptions, onPath } from "../support/browsers.ts";
import { root } from "../support/stillframe.ts";

export const viewport = { width: 1366, height: 768 };

/** Gives the time that the page says it took. */
export async function runSpinner(page: Page, demo: string): Promise<number> {
  await page.goto(`${demo}?delay=1800`);
  await page.locator(".row").first().waitFor();
  await page.waitForTimeout(2000);
  await page.locator("#spinner").click();
  await page.waitForFunction("demo.readyAt");
  await page.waitForTimeout(1500);
  return page.evaluate("demo.readyAt - demo.clickedAt");
}

/** Playwright looks for ffmpeg only among its own downloads, so the system's is linked there. */
function linkFfmpeg(downloads: string) {
  const { browsers } = JSON.parse(
    readFileSync(join(root, "node_modules/playwright-core/browsers.json"), "utf8"),
  );
  const { revision } = browsers.find(({ name }: { name: string }) => name === "ffmpeg");
  const folder = join(downloads, `ffmpeg-${revision}`);
  mkdirSync(folder, { recursive: true });
  symlinkSync(onPath("ffmpeg")!, join(folder, process.platform === "darwin" ? "ffmpeg-mac" : "ffmpeg-linux"));
}

if (process.argv[1] === import.meta.filename) {
  const dir = process.env.PLAYWRIGHT_BROWSERS_PATH!;
  linkFfmpeg(dir);
  const browser = await chromium.launch(chromiumOptions);
  const page = await browser.newPage({ viewport, recordVideo: { dir, size: viewport } });
  const took = await runSpinner(page, process.argv[2]);
  await page.context().close();
  console.log(JSON.stringify({ path: await page.video()!.path(), took }));
  await browser.close();
}
