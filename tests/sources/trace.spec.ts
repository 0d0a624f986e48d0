// Traces that the real Playwright records here and now.

import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { chromiumOptions } from "../support/browsers.ts";
import { program, root, startWithoutChromium, type Stillframe } from "../support/stillframe.ts";

let server: Stillframe;
test.beforeAll(async () => void (server = await startWithoutChromium()));
test.afterAll(() => server.stop());

function stillframe(...args: string[]) {
  const { stdout, stderr, status } = spawnSync(program, [...args, "--json"], { encoding: "utf8" });
  expect(status, stderr).not.toBe(2);
  return JSON.parse(stdout);
}

// The delays end at different points of the 200 ms for which Playwright holds a frame.
for (const delay of [1500, 1570, 1640]) {
  test(`a trace of the spinner gives the page's own ready time (${delay} ms)`, async ({
    page,
    context,
  }, info) => {
    await page.goto(`${server.demo}?delay=${delay}`);
    await page.locator(".row").first().waitFor();
    await context.tracing.start({ screenshots: true, snapshots: true });
    await page.waitForTimeout(800);
    await page.locator("#spinner").click();
    await page.waitForTimeout(delay + 2500);
    const truth = await page.evaluate<number>("demo.readyAt - demo.clickedAt");
    await context.tracing.stop({ path: info.outputPath("trace.zip") });

    const [{ waits, warnings }] = stillframe("check", info.outputPath("trace.zip")).sessions;
    expect(waits).toMatchObject([
      { command: "click", label: "locator('#spinner')", readyAt: expect.any(Number) },
    ]);
    expect(truth).toBeGreaterThan(delay - 1);
    info.annotations.push({ type: "error in ms", description: String(Math.round(waits[0].readyAt - truth)) });
    expect(Math.abs(waits[0].readyAt - truth)).toBeLessThanOrEqual(250);
    expect(warnings.join()).toContain("throttled");
  });
}

// eslint-disable-next-line no-empty-pattern -- Playwright requires the pattern.
test("a failed run of Playwright Test gives its steps and its failure, but no secret", async ({}, info) => {
  const config = { outputDir: "out", use: { trace: "on", launchOptions: chromiumOptions } };
  writeFileSync(info.outputPath("inner.config.mjs"), `export default ${JSON.stringify(config)};`);
  writeFileSync(
    info.outputPath("shop.test.mjs"),
    `import { test } from "@playwright/test";
    test("signs in", async ({ page }) => {
      await page.setExtraHTTPHeaders({ authorization: "SECRET" });
      await page.goto("${server.demo}?key=SECRET");
      await page.evaluate("document.body.innerHTML = '<input id=key>'");
      await page.locator("#key").fill("SECRET");
      await page.locator("#absent").fill("SECRET", { timeout: 500 });
    });`,
  );
  const runner = join(root, "node_modules/@playwright/test/cli.js");
  const env = { PATH: process.env.PATH, HOME: process.env.HOME };
  const run = spawnSync(process.execPath, [runner, "test", "-c", "inner.config.mjs"], {
    cwd: info.outputDir,
    env,
  });
  expect(String(run.stdout)).toContain("1 failed");

  stillframe("convert", info.outputPath("out"), info.outputPath("session"));
  const text = readFileSync(info.outputPath("session", "session.jsonl"), "utf8");
  const records = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const ofType = (type: string) => records.filter((record) => record.type === type);
  expect(text).not.toContain("SECRET");
  expect(records[0].test).toEqual({ file: "shop.test.mjs", name: "signs in" });
  expect(ofType("action")).toMatchObject([
    { command: "goto", label: server.demo, location: "shop.test.mjs:4" },
    { command: "type", label: "locator('#key')", location: "shop.test.mjs:6" },
  ]);
  expect(ofType("network").at(-1).rx).toBeGreaterThan(1000);
  expect(ofType("end")).toMatchObject([
    { passed: false, error: { message: expect.stringContaining("#absent") } },
  ]);
});
