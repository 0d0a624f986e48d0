// One run of Playwright Test, seen by the recorder and by Playwright's own trace.

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { Frame } from "stillframe";
import { record } from "stillframe/playwright";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { chromiumOptions } from "../support/browsers.ts";
import { installProject, runTool } from "../support/project.ts";
import { lastFrame, sessionLines, sessionText, stillframeJson } from "../support/sessions.ts";
import { startShop } from "../support/shop.ts";
import { root, startWithoutChromium } from "../support/stillframe.ts";

const source = (name) => readFileSync(join(root, "tests/fixtures/playwright", name), "utf8");
const files = { "shop.test.mjs": source("shop.test.mjs"), "pages.mjs": source("pages.mjs") };
let project, shop, run;

beforeAll(async () => {
  [project, shop] = [installProject(), await startShop()];
  const use = { baseURL: shop.origin, trace: "on", launchOptions: chromiumOptions };
  const config = { workers: 1, retries: 1, updateSnapshots: "all", outputDir: "out", use };
  const all = { ...files, "playwright.config.mjs": `export default ${JSON.stringify(config)};` };
  run = await runTool(join(project, "shop"), all, ["playwright", "test"]);
  return () => {
    shop.close();
    rmSync(project, { recursive: true });
  };
}, 240_000);

function lineOf(comment) {
  const line = files["shop.test.mjs"].split("\n").findIndex((text) => text.endsWith(`// ${comment}`));
  return `shop.test.mjs:${line + 1}`;
}

function recorded(name, { attempt = 1, page = 1 } = {}) {
  return run.sessions().find((session) => {
    const [header] = sessionLines(session);
    return header.test.name === name && header.attempt === attempt && (header.page ?? 1) === page;
  });
}

let conversions = 0;
function traced(name, { attempt = 1, page = 1 } = {}) {
  const folder = `shop-${name.replaceAll(" ", "-")}${attempt > 1 ? `-retry${attempt - 1}` : ""}`;
  const session = join(run.cwd, `converted-${++conversions}`);
  const choice = name === "popups" ? ["--page", String(page)] : [];
  stillframeJson("convert", join(run.cwd, "out", folder, "trace.zip"), session, ...choice);
  return session;
}

/** In the order that they were called, without their times. */
function steps(session) {
  const lines = sessionLines(session).filter(({ type }) => type === "action" || type === "call");
  const row = (line) => Number(line.callers?.[0]?.split(":")[1] ?? 0) * 1000;
  const ordered = lines.toSorted(
    (a, b) => (a.calledAt ?? a.t) - (b.calledAt ?? b.t) || row(a) - row(b) || a.end - b.end,
  );
  return ordered.map(({ type, kind, command, label, location, callers, ...rest }) => {
    const { retries, limitMs, passed, found, changes, elsewhere } = rest;
    const facts = { retries, limitMs, passed, found, changes, elsewhere, looks: "at" in rest };
    return { kind: kind ?? type, command, label, location, callers, ...facts };
  });
}

const verdicts = (session) =>
  stillframeJson("check", session, "--max-early", "any").sessions[0].waits.map(({ verdict }) => verdict);

test.each(["inputs", "reads", "requests", "popups", "screenshots", "hasty screenshot", "second try"])(
  "the recorder and the trace give the same steps: %s",
  (name) => {
    // Calls that start in one millisecond have no order.
    const sorted = (session) =>
      steps(session)
        .map((step) => JSON.stringify(step))
        .sort();
    expect(sorted(recorded(name))).toEqual(sorted(traced(name)));
  },
);

describe.each([
  ["the recorder", recorded],
  ["a trace", traced],
])("%s", (_, sessionOf) => {
  test("has every input, where it landed and the lines that led to it", () => {
    const session = sessionOf("inputs");
    const actions = sessionLines(session, "action").toSorted((a, b) => a.calledAt - b.calledAt);
    const commands = actions.map(({ command }) => command);
    expect(commands.toSpliced(-3, 2).join(" ")).toBe(
      "goto click type pressKeys rightClick check selectOption doubleClick dispatchEvent " +
        "hover mouseDown mouseUp keyDown keyUp tap scroll",
    );
    expect(commands.slice(-3, -1).sort()).toEqual(["hover", "type"]);
    expect(actions[1]).toMatchObject({
      label: "getByRole('button', { name: 'Load' })",
      location: "pages.mjs:7",
      callers: expect.arrayContaining([lineOf("helper's caller")]),
      point: { x: 50, y: 20 },
      box: { x: 0, y: 0, width: 100, height: 40 },
    });
    expect(actions[4].point).toEqual({ x: 640, y: 315 });
    expect(sessionLines(session, "call").filter(({ kind }) => kind !== "read")).toMatchObject([
      { kind: "group", label: "through a helper", passed: true },
      { kind: "wait", command: "click" },
    ]);
    expect(sessionText(session)).not.toMatch(/(first|second) text/);
  });

  test("has every read, with its outcome and whether it retries", () => {
    const calls = steps(sessionOf("reads")).filter(({ kind }) => kind !== "action");
    const facts = ({ kind, command, retries, passed, found, looks }) =>
      [kind, command, retries && "retries", looks && "once", !passed && "failed", found]
        .filter(Boolean)
        .join(" ");
    expect(calls.map(facts).sort()).toEqual(
      [
        "wait waitForEvent retries",
        "assert toContainText retries",
        "assert not.toBeVisible retries",
        "sleep sleep",
        "read count once 4",
        "assert toBe",
        "read textContent once",
        "read boundingBox once",
        "read evaluate once",
        // The poll, and its one try.
        "assert toBe retries",
        "assert toBe retries",
        "read isVisible retries 1",
        "assert expect retries",
        "read title retries",
        "wait waitFor retries",
        "wait waitForLoadState retries",
        "wait click retries failed",
      ].sort(),
    );
    const limitOf = (name) => calls.find(({ command }) => command === name).limitMs;
    expect(["not.toBeVisible", "sleep"].map(limitOf)).toEqual([700, 100]);
  });

  test("has each request, the aborted one too", () => {
    const session = sessionOf("requests");
    const requests = sessionLines(session, "request").filter(({ url }) => !url.includes("favicon"));
    const facts = ({ method, url, resource, status, failure }) =>
      `${method} ${url.replace(shop.origin, "")} ${resource} ${failure ?? status}`;
    expect(requests.map(facts).sort()).toEqual([
      "GET / document 200",
      "GET / document 200",
      "GET /redirect document 302",
      "GET /status/500 fetch 500",
      "POST /slow fetch aborted",
    ]);
    const { t, end } = requests.find(({ failure }) => failure);
    expect(end - t).toBeGreaterThan(250);
    expect(sessionLines(session, "network").findLast((sample) => sample.t < t + 250).pending).toBeGreaterThan(
      0,
    );
    expect(sessionText(session)).not.toContain("SECRET");
  });

  test("follows popups and tabs, and blames no step for what another page did", () => {
    const [opener, popup, tab] = [1, 2, 3].map((page) => sessionOf("popups", { page }));
    const commands = (session) => sessionLines(session, "action").map(({ command }) => command);
    expect([opener, popup, tab].map(commands)).toEqual([["goto", "click"], ["click"], ["goto"]]);
    expect(steps(opener)).toContainEqual(
      expect.objectContaining({ label: "locator('#tell')", elsewhere: true, changes: true }),
    );
    expect(stillframeJson("replay", opener).waits[1].readyAt).toBeLessThan(1000);
    for (const session of [opener, popup, tab]) {
      expect(sessionLines(session, "end").at(-1)).toMatchObject({
        passed: false,
        error: { location: lineOf("fails after the popup") },
      });
    }
  });

  test("takes no frame of a screenshot's making for the page's", () => {
    const [session, whole] = [sessionOf("screenshots"), join(run.cwd, `converted-${++conversions}`)];
    stillframeJson("convert", session, whole, "--png");
    const shapes = sessionLines(whole, "frame").map(({ image }) => {
      const { width, height } = Frame.decode(readFileSync(join(whole, image)));
      return (width / height).toFixed(2);
    });
    expect([...new Set(shapes)]).toEqual(["1.78"]);
    expect(stillframeJson("replay", session).waits[1].readyAt).toBeLessThan(1000);
    expect(verdicts(session)[1]).toBe("ok");
  });

  test("calls a screenshot early that was compared too soon", () => {
    expect(verdicts(sessionOf("hasty screenshot"))[1]).toBe("early");
  });

  test("says how each run ended, and at which step", () => {
    const ending = (...args) => {
      const lines = sessionLines(sessionOf(...args));
      const { passed, outcome, error } = lines.at(-1);
      const step = lines.findLast(
        ({ type, t, location }) => type === "call" && t === error?.t && location === error.location,
      );
      return [lines[0].runner, lines[0].attempt, outcome, passed, step?.location];
    };
    expect(ending("second try")).toEqual(["playwright", 1, "failed", false, lineOf("fails at first")]);
    expect(ending("second try", { attempt: 2 })).toEqual(["playwright", 2, "passed", true, undefined]);
    expect(ending("reads")).toEqual(["playwright", 1, "passed", true, undefined]);
    expect(ending("timeout")).toEqual(["playwright", 1, "timedOut", false, lineOf("hangs")]);
    expect(ending("known to fail")).toEqual(["playwright", 1, "failedAsExpected", undefined, undefined]);
  });
});

test("tells of failures, and not of one that is expected or caught", () => {
  const hints = run.output.match(/To see why it failed: .*/g).join("\n");
  expect(hints).toContain("second-try");
  expect(hints).not.toMatch(/known-to-fail|closes-its-page/);
  expect(sessionLines(recorded("closes its page")).at(-1)).toMatchObject({ passed: true });
});

test("records the size of a window that has no viewport", async () => {
  const args = [...chromiumOptions.args, "--window-size=900,650"];
  const browser = await chromium.launch({ ...chromiumOptions, args });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: null });
  const { path } = record(page, { dir: join(project, "windowed"), live: false });
  await page.goto(shop.origin);
  await expect.poll(() => sessionLines(path, "frame").length).toBeGreaterThan(0);
  const size = await page.evaluate("[innerWidth, innerHeight]");
  await page.close();
  const { width, height } = lastFrame(path);
  expect([sessionLines(path)[0].resolution, [width, height]]).toEqual([size, size]);
  expect(sessionLines(path, "resize")).toEqual([]);
});

test("thins the frames of lasting motion, and still brackets its end", async () => {
  const [server, browser] = [await startWithoutChromium(), await chromium.launch(chromiumOptions)];
  onTestFinished(() => browser.close().then(server.stop));
  const page = await browser.newPage();
  await page.goto(`${server.demo}?delay=300`);
  await page.locator(".row").first().waitFor();
  const { path } = record(page, { dir: join(project, "thinned"), live: false });
  await page.waitForTimeout(600);
  await page.click("#fade");
  await page.waitForTimeout(3500);
  const truth = await page.evaluate("demo.readyAt - demo.clickedAt");
  await page.close();

  expect(sessionLines(path, "frame").length).toBeLessThan(truth / 200 + 8);
  expect(sessionLines(path, "gap").length).toBeGreaterThan(0);
  const [{ readyAt }] = stillframeJson("replay", path).waits;
  expect(Math.abs(readyAt - truth)).toBeLessThan(300);
});
