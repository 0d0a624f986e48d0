// Takes the pictures in docs/images from the bundled sample.

import { join } from "node:path";
import { chromium } from "@playwright/test";
import { chromiumOptions } from "../tests/support/browsers.ts";
import { root, startStillframe } from "../tests/support/stillframe.ts";

const program = await startStillframe([join(root, "www/sample")]);
const browser = await chromium.launch(chromiumOptions);
const page = await browser.newPage({ viewport: { width: 1600, height: 940 } });

async function take(name: string): Promise<void> {
  await page.mouse.move(0, 0);
  await page.getByRole("progressbar").waitFor({ state: "hidden" });
  await page.waitForTimeout(2000);
  await page.screenshot({ path: join(root, `docs/images/${name}.png`) });
}

await page.goto(program.url);
await page.locator(".matrix table").waitFor();
await page.setViewportSize({ width: 1600, height: 560 });
await take("suite");

await page.setViewportSize({ width: 1600, height: 940 });
await page.getByRole("button", { name: "Go to the moment" }).click();
await page.locator(".fragility").waitFor();
await take("inspector");

await page.emulateMedia({ colorScheme: "dark" });
await page.getByRole("button", { name: "Find a fix" }).click();
await page.getByRole("button", { name: /^Best:/ }).click();
await take("tuning");

await browser.close();
await program.stop();
