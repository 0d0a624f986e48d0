// Times tests without and with the recorder, in turns. After `cargo xtask build`, run
// `npm run recording-cost`. It installs Node-RED under `target/`, as the real app to test.

import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Browser, chromium } from "@playwright/test";
import * as playwright from "stillframe/playwright";
import * as testdriver from "stillframe/testdriver";
import { chromiumOptions } from "../tests/support/browsers.ts";
import { startStillframe } from "../tests/support/stillframe.ts";
import { StandInClient } from "../tests/support/testdriver.ts";
import { type Uploads, startUploads } from "../tests/support/uploads.ts";
import { editFlow, startNodeRed } from "./node-red.ts";

const RUNS = Number(process.env.STILLFRAME_RUNS ?? 15);
const API_KEY = "key";

/** Sets a test up to leave its files in a folder, and returns the part that is timed. */
type Test = (dir: string) => Promise<() => Promise<void>>;

function testDriverTest(sandbox: string, uploads: Uploads, isRecorded: boolean): Test {
  return async (dir) => {
    const client = await new StandInClient({ redraw: true, apiKey: API_KEY, uploads }).connect(
      sandbox,
      "delay=300",
    );
    return async () => {
      if (isRecorded) testdriver.record(client, { dir, live: false });
      for (const name of ["fade", "spinner", "skeleton"]) await client.find(`the ${name} button`).click();
      await client.assert("the orders are listed");
      await client.disconnect();
    };
  };
}

function playwrightTest(browser: Browser, editor: string, witness?: "recorder" | "trace"): Test {
  return async (dir) => {
    const context = await browser.newContext();
    const page = await context.newPage();
    return async () => {
      if (witness === "recorder") playwright.record(page, { dir, live: false });
      if (witness === "trace") await context.tracing.start({ screenshots: true, snapshots: true });
      await editFlow(page, editor);
      if (witness === "trace") await context.tracing.stop({ path: join(dir, "trace.zip") });
      await context.close();
    };
  };
}

async function cost(test: Test): Promise<{ ms: number; megabytes: number }> {
  const dir = mkdtempSync(join(tmpdir(), "stillframe-cost-"));
  const run = await test(dir);
  const began = performance.now();
  await run();
  const ms = performance.now() - began;
  const files = readdirSync(dir, { recursive: true, encoding: "utf8" });
  const bytes = files.reduce((sum, file) => sum + statSync(join(dir, file)).size, 0);
  rmSync(dir, { recursive: true });
  return { ms, megabytes: bytes / 1e6 };
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

/** The first is the one that the others are held against. */
async function compare(tests: Record<string, Test>, runs: number): Promise<void> {
  const rows = Object.entries(tests).map(([name, test]) => ({
    name,
    test,
    times: [] as number[],
    megabytes: 0,
  }));
  for (const { test } of rows) await cost(test);
  for (let run = 0; run < runs; run++) {
    for (const row of run % 2 ? rows.toReversed() : rows) {
      const { ms, megabytes } = await cost(row.test);
      row.times.push(ms);
      row.megabytes += megabytes / runs;
    }
  }
  for (const { name, times, megabytes } of rows) {
    const extra = (median(times) / median(rows[0]?.times ?? []) - 1) * 100;
    console.log(
      `${name}: ${Math.round(median(times))} ms (${extra.toFixed(1)} % more), ${megabytes.toFixed(1)} MB`,
    );
  }
}

async function comparePlaywright(): Promise<void> {
  const [editor, browser] = [await startNodeRed(), await chromium.launch(chromiumOptions)];
  const tests = {
    "Playwright on Node-RED": playwrightTest(browser, editor.address),
    "  recorded": playwrightTest(browser, editor.address, "recorder"),
    "  traced": playwrightTest(browser, editor.address, "trace"),
  };
  await compare(tests, RUNS).finally(() => Promise.all([browser.close(), editor.stop()]));
}

async function compareTestDriver(): Promise<void> {
  const [stillframe, uploads] = [await startStillframe(["sandbox"]), await startUploads(API_KEY)];
  const tests = {
    "TestDriver stand-in, hosted": testDriverTest(stillframe.sandbox, uploads, false),
    "  recorded": testDriverTest(stillframe.sandbox, uploads, true),
  };
  await compare(tests, 3).finally(() => Promise.all([uploads.close(), stillframe.stop()]));
}

const only = process.argv[2];
if (only !== "testdriver") await comparePlaywright();
if (only !== "playwright") await compareTestDriver();
