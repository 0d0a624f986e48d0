// From a flaky Playwright suite's traces to fixes that are proven, with every command run as printed.

import { exec } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { chromiumOptions } from "../support/browsers.ts";
import { startDepot } from "../support/depot.ts";
import { installProject } from "../support/project.ts";
import { root } from "../support/stillframe.ts";

const FILE = "races.test.mjs";
const source = readFileSync(join(root, "tests/fixtures/playwright", FILE), "utf8");
/** For each test: the line whose effect is not awaited, the slow request, and a part of the fix. */
const RACES = {
  "counts the orders": ['"Load"', "/api/orders", "expect.poll(() =>"],
  "reads the total": ['"Load"', "/api/orders", "expect.poll(() =>"],
  "a city (or town) › is picked with Enter": ["#city", "/api/cities", "this.page.waitForResponse("],
  "keeps a name": ['"Save"', "/api/name/7", "^/api/name/[^/]+$"],
  "needs a script": ['"Delete"', "/keep.js", 'waitForEvent("load")'],
  "clicks blind": ["30, 15", "/parcels", 'waitForEvent("load")'],
  "gives up soon": ['"Report"', "/api/report", "timeout: 10000"],
  "pictures the tray": ['"Open"', null, "settle(page"],
};
const PROVEN = Object.keys(RACES).filter((name) => RACES[name][1]);
let project, cwd, depot, report;

function sh(command) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, NO_COLOR: "1", STILLFRAME_INSPECTORS: cwd };
  return new Promise((resolve) => {
    exec(command, { cwd, env, maxBuffer: 1 << 26 }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, output: stdout + stderr }),
    );
  });
}

const check = async (args) =>
  JSON.parse((await sh(`npx --no-install stillframe check ${args} --json`)).stdout);
const failureOf = (name, { sessions } = report) =>
  sessions.find((it) => it.name.replace(" > ", " › ") === name && it.failure)?.failure;
const lineAt = (location) => source.split("\n")[location.split(":")[1] - 1];

async function whileSlow(command) {
  depot.isSlow = true;
  return sh(command).finally(() => (depot.isSlow = false));
}

beforeAll(async () => {
  [project, depot] = [installProject(), await startDepot()];
  symlinkSync(
    join(root, "node_modules/@playwright/test/cli.js"),
    join(project, "node_modules/.bin/playwright"),
  );
  cwd = project;
  const use = { baseURL: depot.origin, launchOptions: chromiumOptions };
  const config = { workers: 1, testDir: "tests", expect: { timeout: 2000 }, use };
  mkdirSync(join(cwd, "tests"));
  writeFileSync(join(cwd, "playwright.config.mjs"), `export default ${JSON.stringify(config)};`);
  writeFileSync(join(cwd, "tests", FILE), source);

  const quick = await sh("npx playwright test --trace on --output runs/quick --update-snapshots");
  expect(quick.output).toContain("9 passed");
  const slow = await whileSlow("npx playwright test --trace on --output runs/slow");
  expect(slow.output).toContain("8 failed");
  report = await check("runs --source .");
  return () => {
    depot.close();
    rmSync(project, { recursive: true });
  };
}, 300_000);

test.each(Object.keys(RACES))("names the line, the request and the fix: %s", (name) => {
  const [action, request, fix] = RACES[name];
  const failure = failureOf(name);
  expect(failure, failure.summary).toMatchObject({ explained: true, request });
  expect(lineAt(failure.action)).toContain(action);
  expect(failure.fix.diff).toContain(fix);
});

test("finds the same from the recorder's sessions, and from each failed run alone", async () => {
  for (const other of [await check(".stillframe"), await check("runs/slow")]) {
    for (const name of Object.keys(RACES)) {
      const { explained, request, action, summary } = failureOf(name, other);
      expect([explained, request, lineAt(action ?? ":0")], summary).toEqual([
        true,
        RACES[name][1],
        lineAt(failureOf(name).action),
      ]);
    }
    expect(other.sessions.flatMap((it) => it.latent.map(({ summary }) => summary))).toEqual([]);
  }
});

test("the tests' code stays out of a report that is not asked to show it", async () => {
  const { output } = await sh(
    "npx --no-install stillframe check runs --html a.html --markdown a.md --junit a.xml",
  );
  expect(output).toContain("-  await page.waitForTimeout(900);");
  for (const file of ["a.html", "a.md", "a.xml"]) {
    const text = readFileSync(join(cwd, file), "utf8");
    expect([text.includes("waitForResponse"), text.includes("waitForTimeout")]).toEqual([true, false]);
  }
});

test("a run in which nothing was held back proves nothing", async () => {
  const unsent = failureOf("gives up soon").prove.replace("/api/report", "/api/other");
  expect(await sh(unsent)).toMatchObject({ code: 2, output: expect.stringContaining("proves nothing") });
  const unrecorded = await sh("npx --no-install stillframe slow 'GET /' --by 1 -- node --version");
  expect(unrecorded).toMatchObject({ code: 2, output: expect.stringContaining("record(page, testInfo)") });
});

test.each(PROVEN)("the printed command makes it fail on a quick site: %s", async (name) => {
  const { code, output } = await sh(failureOf(name).prove);
  expect([code, output.includes("1 failed")], output).toEqual([1, true]);
});

test("the code for a report without the source passes as pasted", { timeout: 120_000 }, async () => {
  const lines = source.split("\n");
  const at = (location) => location.split(":")[1] - 1;
  for (const { code } of Object.keys(RACES).map((name) => failureOf(name).fix)) {
    const [, how, location] = /^\/\/ (Around|Before|Spread).*?"(.*?)"/m.exec(code);
    const page = code.includes("write this.page for page") ? "this.page." : "page.";
    const [own, body] = [lines[at(location)], code.replace(/^import .*/, "").replaceAll("page.", page)];
    lines[at(location)] = {
      Around: `{ ${body.replace("// Your own line, unchanged.", own)}\n }`,
      Before: `${body}\n${own}`,
      Spread: `${body}\n${own.replace(" });", ", ...patient });")}`,
    }[how];
    const [, sleep] = /Delete the sleep at "(.*)"/.exec(code) ?? [];
    if (sleep) lines[at(sleep)] = "";
    lines[0] += `\n${/^import .*/.exec(code) ?? ""}`;
  }
  writeFileSync(join(cwd, "tests", FILE), lines.join("\n"));
  const { output } = await whileSlow("npx playwright test").finally(() =>
    writeFileSync(join(cwd, "tests", FILE), source),
  );
  expect(output).toContain("9 passed");
});

describe("with the patch applied", () => {
  beforeAll(async () => {
    await sh("npx --no-install stillframe check runs --patch fixes.patch");
    expect(await sh("git apply fixes.patch")).toMatchObject({ code: 0 });
    expect(readFileSync(join(cwd, "tests", FILE), "utf8")).not.toContain("waitForTimeout");
  });

  test.each(PROVEN)("the same command passes: %s", async (name) => {
    const { code, output } = await sh(failureOf(name).prove);
    expect([code, output.includes("1 passed")], output).toEqual([0, true]);
  });

  test("the suite passes on the slow site, and so does its check", { timeout: 120_000 }, async () => {
    rmSync(join(cwd, ".stillframe"), { recursive: true });
    expect((await whileSlow("npx playwright test")).output).toContain("9 passed");
    const { code, output } = await sh("npx --no-install stillframe check .stillframe");
    expect(code, output).toBe(0);
  });

  test("source that has changed since the run gets no diff", async () => {
    expect(failureOf("clicks blind", await check("runs --source .")).fix.diff).toBeUndefined();
  });
});
