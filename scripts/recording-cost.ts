// Times one test of the demo app with and without the recorder, in turns.
// After `cargo xtask build`, run `npm run recording-cost`.

import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Browser, chromium } from "@playwright/test";
import * as playwright from "stillframe/playwright";
import * as testdriver from "stillframe/testdriver";
import { chromiumOptions } from "../tests/support/browsers.ts";
import { type Stillframe, startStillframe } from "../tests/support/stillframe.ts";
import { StandInClient } from "../tests/support/testdriver.ts";

const RUNS = 7;
const QUERY = "delay=300";
const CASES = ["fade", "spinner", "skeleton"];

interface Cost {
  ms: number;
  cpuMs: number;
}

async function timed(work: () => Promise<void>): Promise<Cost> {
  const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(cpuBefore);
  return { ms: performance.now() - began, cpuMs: (user + system) / 1000 };
}

async function testDriverTest({ sandbox }: Stillframe, dir?: string): Promise<Cost> {
  const client = await new StandInClient({ redraw: true }).connect(sandbox, QUERY);
  return timed(async () => {
    if (dir) testdriver.record(client, { dir, live: false });
    for (const name of CASES) await client.find(`the ${name} button`).click();
    await client.assert("the orders are listed");
    await client.disconnect();
  });
}

async function playwrightTest({ demo }: Stillframe, browser: Browser, dir?: string): Promise<Cost> {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  return timed(async () => {
    if (dir) playwright.record(page, { dir, live: false });
    await page.goto(`${demo}?${QUERY}`);
    for (const name of CASES) {
      await page.click(`#${name}`);
      await page.waitForFunction("demo.readyAt");
    }
    await page.close();
  });
}

async function compare(name: string, test: (dir?: string) => Promise<Cost>): Promise<void> {
  const dir = mkdtempSync(join(tmpdir(), "stillframe-cost-"));
  const [plain, recorded]: [Cost[], Cost[]] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    plain.push(await test());
    recorded.push(await test(dir));
  }
  const files = readdirSync(dir, { recursive: true, encoding: "utf8" });
  const megabytes = files.reduce((sum, file) => sum + statSync(join(dir, file)).size, 0) / RUNS / 1e6;
  rmSync(dir, { recursive: true });
  const median = (costs: Cost[], figure: keyof Cost): number => {
    const sorted = costs.map((cost) => cost[figure]).sort((a, b) => a - b);
    return Math.round(sorted[RUNS >> 1] ?? NaN);
  };
  const change = (figure: keyof Cost): string => `${median(plain, figure)} to ${median(recorded, figure)} ms`;
  console.log(`${name}: time ${change("ms")}, CPU ${change("cpuMs")}, ${megabytes.toFixed(1)} MB a session`);
}

const stillframe = await startStillframe(["sandbox"]);
const browser = await chromium.launch(chromiumOptions);
try {
  await compare("TestDriver", (dir) => testDriverTest(stillframe, dir));
  await compare("Playwright", (dir) => playwrightTest(stillframe, browser, dir));
} finally {
  await browser.close();
  await stillframe.stop();
}
