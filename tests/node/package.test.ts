// The packed tarballs, installed in an empty folder as a user would install them.

import { execFile, execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { chromiumOptions } from "../support/browsers.ts";
import { installProject, runTool } from "../support/project.ts";
import { sessionLines, sessionText } from "../support/sessions.ts";
import { root, startStillframe, watchStart } from "../support/stillframe.ts";

let project, stillframe;

beforeAll(async () => {
  project = installProject();
  stillframe = await startStillframe(["sandbox"]);
  return async () => {
    await stillframe.stop();
    rmSync(project, { recursive: true });
  };
});

function runIn(name, files, ...command) {
  return runTool(join(project, name), files, command, stillframe.inspectors);
}

test("records a real Playwright test, and the command that it prints opens it", async () => {
  const spec = `import { expect, test } from "@playwright/test";
    import { record, settle } from "stillframe/playwright";
    test.use({ launchOptions: ${JSON.stringify(chromiumOptions)}, viewport: { width: 1366, height: 768 } });
    test("loads the orders", async ({ page }, testInfo) => {
      record(page, testInfo);
      await page.goto("${stillframe.demo}?delay=2000&token=in-the-address");
      await page.waitForSelector(".row");
      await page.keyboard.type("hunter2");
      await settle(page, () => page.click("#fade"));
      await page.getByRole("button", { name: "Spinner" }).click();
      await page.screenshot();
      expect(await page.locator(".row:visible").count(), "hunter2").toBe(5);
    });`;
  const run = await runIn("playwright", { "orders.spec.ts": spec }, "playwright", "test");
  expect(run.output).toMatch(/1 failed/);
  const [session] = run.sessions();
  expect(sessionLines(session)[0]).toMatchObject({
    name: "loads the orders",
    resolution: [1366, 768],
    test: { file: "orders.spec.ts" },
  });
  expect(sessionLines(session).at(-1)).toMatchObject({ passed: false });
  expect(sessionLines(session, "action").map(({ command, location }) => `${command} ${location}`)).toEqual(
    ["goto :6", "type :8", "click :9", "click :10"].map((step) => step.replace(":", "orders.spec.ts:")),
  );
  expect(sessionLines(session, "frame").filter(({ look, lossy }) => !look && !lossy).length).toBeGreaterThan(
    8,
  );
  expect(sessionLines(session, "network").some(({ pending }) => pending === 1)).toBe(true);
  expect(sessionLines(session, "call").map(({ command }) => command)).toEqual([
    "waitFor",
    "screenshot",
    "count",
    "expect",
  ]);
  expect(sessionText(session)).not.toMatch(/hunter2|in-the-address/);

  const [, path] = /npx --no-install stillframe (\S+)/.exec(run.output);
  const checked = await new Promise((resolve) =>
    execFile("npx", ["--no-install", "stillframe", "check", path, "--json"], { cwd: run.cwd }, (_, stdout) =>
      resolve(JSON.parse(stdout)),
    ),
  );
  expect(checked.sessions[0].waits.slice(2, 4)).toMatchObject([{ verdict: "ok" }, { verdict: "early" }]);
  expect(JSON.stringify(checked)).toContain('"npx --no-install stillframe ');
  const inspector = await watchStart([join(project, "node_modules/.bin/stillframe"), path], { cwd: run.cwd });
  onTestFinished(inspector.stop);
  expect(await (await fetch(inspector.url)).text()).toContain(".wasm");
  const launch = await (await fetch(`${inspector.origin}/api/launch?token=${inspector.token}`)).json();
  expect(launch.sources[0].files).toContainEqual(expect.objectContaining({ path: "session.jsonl" }));
});

test("names sessions after Vitest's tests, and notes how each attempt ended", async () => {
  const spec = `import { describe, test } from "vitest";
    import { record } from "stillframe/testdriver";
    import { StandInClient } from "${root}/tests/support/testdriver.ts";
    describe("orders", () => test("are listed", { retry: 1, timeout: 60000 }, async (context) => {
      const testdriver = await new StandInClient().connect("${stillframe.sandbox}");
      context.onTestFinished(() => testdriver.disconnect());
      record(testdriver, context, { afterFailureMs: 300 });
      await testdriver.assert(context.task.result.retryCount ? "the orders are listed" : "pigs fly");
    }));`;
  const config = `export default { resolve: { alias: [{ find: /^stillframe$/, replacement: "${project}/node_modules/stillframe/index.js" }] } };`;
  const run = await runIn(
    "vitest",
    { "orders.test.mjs": spec, "vitest.config.mjs": config },
    "vitest",
    "run",
    "--root",
    ".",
  );
  expect(run).toMatchObject({ code: 0 });
  expect(run.output.match(/npx --no-install stillframe .stillframe\/orders-are-listed-/g)).toHaveLength(1);
  const attempts = run.sessions().map((path) => ({ ...sessionLines(path)[0], ...sessionLines(path).at(-1) }));
  expect(attempts.sort((a, b) => a.attempt - b.attempt)).toMatchObject([
    {
      name: "orders > are listed",
      attempt: 1,
      passed: false,
      error: { message: "AI Assertion failed: pigs fly" },
    },
    { test: { file: "orders.test.mjs" }, attempt: 2, passed: true },
  ]);
});

test("has types that fit Vitest's and Playwright's", async () => {
  const source = `import { type Page, type TestInfo, test } from "@playwright/test";
    import type { TestContext } from "vitest";
    import { Frame, diff } from "stillframe";
    import * as playwright from "stillframe/playwright";
    import * as testdriver from "stillframe/testdriver";
    declare const page: Page, info: TestInfo, context: TestContext, client: { getEmitter(): object }, a: Frame;
    playwright.record(page, info);
    testdriver.record(client, context, { sampleMs: false });
    testdriver.learnWaits(client, { learn: false }).stop();
    export const extended = test.extend(playwright.stillframe({ keepMegabytes: 1 }));
    export const share: number = diff(a, a).share;
    export const value: string = (await playwright.settle(page, () => page.title())).value;
    // @ts-expect-error
    await testdriver.settle(client, () => {}, { steady: { quiet: 1 } });`;
  const flags = "--noEmit --strict --skipLibCheck --module nodenext --target es2022".split(" ");
  expect(await runIn("types", { "use.mts": source }, "tsc", ...flags, "use.mts")).toMatchObject({
    code: 0,
    output: "",
  });
});

test("has types for CommonJS", async () => {
  const source = `import { type Settings, Frame } from "stillframe";
    import { record } from "stillframe/playwright";
    export const used = [Frame, record, { rule: "steady", steady: { quietMs: 1 } } satisfies Settings];`;
  const flags = "--noEmit --strict --skipLibCheck --module node16 --target es2022".split(" ");
  expect(await runIn("node16", { "use.cts": source }, "tsc", ...flags, "use.cts")).toMatchObject({
    code: 0,
    output: "",
  });
});

test.each([[[]], [["--no-experimental-require-module"]]])("loads by require, with flags %j", (flags) => {
  const script = `const { Frame } = require("stillframe");
    require("stillframe/playwright");
    const grey = Frame.fromRgba(new Uint8Array(256), 8, 8).png();
    const steps = [{ step: "required.cjs:5", screen: false, network: false }];
    require("stillframe/testdriver").settle(() => grey, () => {}, { steps }).then(({ polls }) => console.log(polls));`;
  writeFileSync(join(project, "required.cjs"), script);
  expect(execFileSync(process.execPath, [...flags, "required.cjs"], { cwd: project, encoding: "utf8" })).toBe(
    "0\n",
  );
});

test("writes nothing that was typed or is a credential, from its recorder or from a trace", async () => {
  const config = {
    outputDir: "test-results",
    use: { trace: "on", launchOptions: chromiumOptions, baseURL: stillframe.demo },
  };
  const files = {
    "playwright.config.mjs": `export default ${JSON.stringify(config)};`,
    "secrets.spec.mjs": readFileSync(join(root, "tests/fixtures/secrets.mjs")),
  };
  const run = await runIn("secrets", files, "playwright", "test");
  expect(run.output).toMatch(/2 failed[^]*2 passed/);
  const program = (...args) =>
    spawnSync("npx", ["--no-install", "stillframe", ...args], { cwd: run.cwd, encoding: "utf8" });
  const traces = readdirSync(join(run.cwd, "test-results")).filter((name) => name.startsWith("secrets"));
  for (const name of traces)
    expect(program("convert", `test-results/${name}/trace.zip`, `.stillframe/${name}`).status).toBe(0);
  const written = [...run.sessions().map(sessionText), program("check", ".stillframe", "--html", "-").stdout];
  expect(written).toHaveLength(9);
  expect(
    written
      .join()
      .replace(/base64,[^"]*/g, "")
      .match(/.{0,60}hush.{0,60}/gi),
  ).toBeNull();
  expect(written.filter((text) => text.includes("checkout-step2-submit-button")).length).toBeGreaterThan(1);
});

test("the manual's workflow reports a shard's finding, and uploads the recording that it names", () => {
  const workflow = /```yaml\n([^]*?)```/.exec(readFileSync(join(root, "docs/ci.md"), "utf8"))[1];
  const [inShard, inReport] = workflow.replaceAll("${{ matrix.shard }}", "1").match(/npx --no-install .*/g);
  const cwd = join(project, "workflow");
  cpSync(join(root, "tests/fixtures/corpus/waits/static-skeleton"), join(cwd, ".stillframe/run"), {
    recursive: true,
  });
  const looked = { type: "lookup", t: 3100, command: "find", description: "a customer", passed: false };
  const failed = { type: "end", t: 8500, passed: false };
  appendFileSync(
    join(cwd, ".stillframe/run/session.jsonl"),
    [looked, failed].map((it) => `${JSON.stringify(it)}\n`).join(""),
  );
  const env = { ...process.env, GITHUB_STEP_SUMMARY: "summary.md" };
  const run = (line) => spawnSync("bash", ["-ec", line], { cwd, env }).status;
  expect([run(inShard), run(inReport)]).toEqual([0, 1]);
  expect(readFileSync(join(cwd, "summary.md"), "utf8")).toContain(
    "npx --no-install stillframe .stillframe/run",
  );
  expect(workflow).toMatch(/include-hidden-files: true\s+path: \|[^]*?^ +\.stillframe$/m);
});

test("is ready on import in a browser, with no bundler", async () => {
  const server = createServer((request, response) => {
    if (!request.url.endsWith(".js")) return response.end();
    response
      .setHeader("content-type", "text/javascript")
      .end(readFileSync(join(project, "node_modules/stillframe", request.url)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const browser = await chromium.launch(chromiumOptions);
  onTestFinished(() => browser.close().then(() => server.close()));
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const result = await page.evaluate(`import("/index.js").then(async ({ Frame, diff, settle }) => {
    const [black, white] = [0, 255].map((grey) => Frame.fromRgba(new Uint8Array(256).map((_, at) => at % 4 === 3 ? 255 : grey), 8, 8));
    return [diff(black, white).pixels, (await settle(() => black.png(), () => {})).ending];
  })`);
  expect(result).toEqual([64, "unchanged"]);
});
