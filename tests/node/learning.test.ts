// Suites that learn, set up by the manual's own lines, in the installed package.

import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { chromiumOptions } from "../support/browsers.ts";
import { startDepot } from "../support/depot.ts";
import { installProject, runTool } from "../support/project.ts";
import { sessionLines, stillframeJson } from "../support/sessions.ts";
import { root, startStillframe } from "../support/stillframe.ts";

const manual = readFileSync(join(root, "docs/learning.md"), "utf8");
const [setUp, fixtures, clickAndWait] = [...manual.matchAll(/```js\n([^]*?)```/g)].map(([, code]) => code);
let project;

beforeAll(() => {
  project = installProject();
  return () => rmSync(project, { recursive: true });
});

/** Runs in one folder again and again, and tells which sessions each run has added. */
function suite(name, ...command) {
  const [cwd, seen] = [join(project, name), new Set()];
  return async (files) => {
    const run = await runTool(cwd, files, command);
    return { ...run, added: run.sessions().filter((path) => seen.size < seen.add(path).size) };
  };
}

function learnedIn(cwd) {
  const folder = join(cwd, "stillframe-waits");
  return readdirSync(folder).map((file) => readFileSync(join(folder, file), "utf8"));
}

/** The last wait of a session. A learned one must replay just as it went. */
function lastWait(session) {
  const wait = stillframeJson("replay", session).waits.findLast(({ basis }) => basis === "recorded");
  if (!wait.learned) return wait;
  const { id } = sessionLines(session, "action").find(({ t }) => t === wait.t);
  expect(wait.polls).toHaveLength(sessionLines(session, "poll").filter(({ action }) => action === id).length);
  expect(wait).toMatchObject({ complete: { isTimeout: false }, disagreements: [] });
  return wait;
}

test("Playwright: `ready` learns, a failure gets its cause, and only the fixture's old runs go", async () => {
  const depot = await startDepot();
  const [imports, ...lines] = clickAndWait.split("\n");
  const config = {
    reporter: [["json", { outputFile: "report.json" }]],
    use: { baseURL: depot.origin, launchOptions: chromiumOptions },
  };
  const filesWith = (body, options = "") => ({
    "playwright.config.mjs": `export default ${JSON.stringify(config)};`,
    "fixtures.mjs": fixtures.replace("stillframe()", `stillframe(${options})`),
    "orders.spec.mjs": `${imports}
      import { expect } from "@playwright/test";
      import { test } from "./fixtures.mjs";
      test("counts the orders", async ({ page }) => {
        await page.goto("/");
        await page.waitForTimeout(500);
        ${body}
        expect(await page.locator("li").count()).toBe(3);
      });`,
  });
  const [run, waiting] = [suite("playwright", "playwright", "test"), lines.join("\n")];
  const first = await run(filesWith(waiting));
  expect(first, first.output).toMatchObject({ code: 0 });
  expect(lastWait(first.added[0]).learned).toBeNull();
  const learned = learnedIn(first.cwd);
  expect(learned).toEqual([expect.not.stringMatching(/Load|order/)]);

  depot.isSlow = true;
  const failed = await run(filesWith(waiting.replace("ready(page)", "page.waitForTimeout(700)")));
  const { attachments } = JSON.parse(readFileSync(join(first.cwd, "report.json"), "utf8")).suites[0].specs[0]
    .tests[0].results[0];
  const attached = Object.fromEntries(attachments.map((it) => [it.name, it]));
  expect(Buffer.from(attached["why it failed"].body, "base64").toString()).toMatch(
    /700 ms sleep.*GET \/api\/orders[^]*Fix:/,
  );
  expect(stillframeJson("check", attached["stillframe.zip"].path).sessions).toMatchObject([
    { failure: { explained: true } },
  ]);
  expect(learnedIn(first.cwd)).toEqual(learned);

  // Its line has moved.
  const slow = await run(filesWith(`\n\n${waiting}`));
  expect(slow, slow.output).toMatchObject({ code: 0 });
  const likeness = lastWait(slow.added[0]).learned.map((poll) => poll.likeness);
  expect([likeness[3], likeness.at(-1)]).toEqual(["on-the-way", "ready"]);
  expect(slow.sessions().sort()).toEqual([...failed.added, ...slow.added].sort());

  depot.isSlow = false;
  // As late as `steady` is sure to wait for, so that a slow machine ends the learned wait first.
  const withStage = `await page.evaluate(() => new MutationObserver(() => setTimeout(() => (picked.textContent = "A later stage"), 530)).observe(total, { childList: true }));
    ${waiting}
    expect(await page.locator("#picked").textContent()).toBe("A later stage");`;
  expect(await run(filesWith(withStage))).toMatchObject({ code: 1 });
  expect(await run(filesWith(withStage))).toMatchObject({ code: 0 });

  const plain = join(first.cwd, ".stillframe/by-record");
  mkdirSync(plain);
  const last = await run(
    filesWith(
      `${waiting} await page.evaluate("void open('/parcels')"); await page.waitForTimeout(700);`,
      "{ keepMegabytes: 0 }",
    ),
  );
  expect(existsSync(plain)).toBe(true);
  expect(last.sessions()).toHaveLength(3);
  expect(last.sessions()).not.toContain(failed.added[0]);
  depot.close();
});

test("TestDriver: a set-up file makes each command wait and learn", async () => {
  const stillframe = await startStillframe(["sandbox"]);
  const alias = [
    { find: "testdriverai", replacement: join(project, "testdriver/sdk.mjs") },
    { find: "^stillframe$", replacement: join(project, "node_modules/stillframe/index.js") },
  ];
  const filesWith = (delay, claim = "the orders are listed") => ({
    "sdk.mjs": `export { StandInClient as default } from "${root}/tests/support/testdriver.ts";`,
    "setup.mjs": setUp,
    "vitest.config.mjs": `export default { test: { setupFiles: ["setup.mjs"], testTimeout: 60000 },
      resolve: { alias: ${JSON.stringify(alias).replace('"^stillframe$"', "/^stillframe$/")} } };`,
    "orders.test.mjs": `import { test } from "vitest";
      import TestDriver from "testdriverai";
      test("lists the orders", async (context) => {
        const testdriver = Object.assign(new TestDriver(), { __vitestContext: context.task });
        await testdriver.connect("${stillframe.sandbox}", "delay=${delay}");
        context.onTestFinished(() => testdriver.disconnect());
        await testdriver.waitForText("the orders are listed");
        await testdriver.find("the skeleton button").click();
        await testdriver.assert("${claim}");
      });`,
  });
  const run = suite("testdriver", "vitest", "run", "--root", ".");
  const failed = await run(filesWith(300, "pigs fly"));
  expect(failed.output).toContain("pigs fly");
  expect(existsSync(join(failed.cwd, "stillframe-waits"))).toBe(false);

  const first = await run(filesWith(300));
  expect(first, first.output).toMatchObject({ code: 0 });
  expect(lastWait(first.added[0])).toMatchObject({
    rule: "steady",
    label: "the skeleton button",
    learned: null,
  });
  const slow = await run(filesWith(2500));
  expect(slow, slow.output).toMatchObject({ code: 0 });
  const wait = lastWait(slow.added[0]);
  expect(wait.endedAt).toBeGreaterThan(2400);
  expect(wait.learned.at(-1).likeness).toMatch(/ready|nearly/);
  expect(slow.sessions().sort()).toEqual([...failed.added, ...slow.added].sort());
  await stillframe.stop();
});
