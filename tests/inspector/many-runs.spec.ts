// More runs than one worker judges at once. Its helpers only make it quicker.

import { cpSync } from "node:fs";
import { join } from "node:path";
import type { Browser } from "@playwright/test";
import { Inspector, expect, test, wait } from "./support.ts";

const KINDS = ["big-spinner", "staged-load", "static-skeleton", "checkbox-tick"];
const RUNS = 160;
const CRASHING = `postMessage("Ready"); onmessage = () => { throw new Error("crashed"); };`;

/** Also gives what was heard of helpers. `script` stands in for their program. */
async function rank(browser: Browser, address: string, processors: number, script?: string) {
  const [page, heard] = [await browser.newPage(), new Set<string>()];
  const listening = `Object.defineProperty(navigator, "hardwareConcurrency", { value: ${processors} });
    const script = ${JSON.stringify(script)};
    Worker = class extends Worker {
      constructor(address, options) {
        super(script ? URL.createObjectURL(new Blob([script])) : address, options);
        this.addEventListener("message", ({ data }) => data.Done && console.info("a digest"));
        this.addEventListener("error", () => console.info("an error"));
      }
    };`;
  page.on("console", (message) => message.type() === "info" && heard.add(message.text()));
  await page.context().route("**/stillframe-worker_loader.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: listening + (await response.text()) });
  });
  await page.goto(address);
  const inspector = new Inspector(page);
  await page.getByRole("region", { name: "Tests" }).waitFor();
  await inspector.button("Suite").click();
  await inspector.button("Runs").click();
  await inspector.panel.locator(".choice").first().waitFor();
  await expect(inspector.panel).not.toContainText("So far", { timeout: 60_000 });
  await expect.poll(() => page.workers(), "the helpers end with the work").toHaveLength(1);
  const rows = await inspector.panel.locator(".choice").allTextContents();
  await page.context().close();
  return { rows, heard: [...heard] };
}

test("helpers give the ranking that one worker gives, and one that crashes does no harm", async ({
  browser,
  page,
  launch,
}, info) => {
  const folder = info.outputPath("runs");
  for (let run = 0; run < RUNS; run++)
    cpSync(wait(KINDS[run % KINDS.length]), join(folder, String(run)), { recursive: true });
  const { url } = await launch(folder);
  await page.close();

  const { rows, heard } = await rank(browser, url, 1);
  expect([rows.join(), heard]).toEqual([expect.stringContaining(`of ${RUNS / KINDS.length}`), []]);
  expect(await rank(browser, url, 2)).toEqual({ rows, heard: ["a digest"] });
  expect(await rank(browser, url, 2, CRASHING)).toEqual({ rows, heard: ["an error"] });
});
