import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { record, settle } from "stillframe/testdriver";
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { buttons } from "../support/demo.ts";
import { sessionLines, sessionText, stillframeJson } from "../support/sessions.ts";
import { startStillframe } from "../support/stillframe.ts";
import { StandInClient } from "../support/testdriver.ts";
import { SIGNATURE, startUploads } from "../support/uploads.ts";

const API_KEY = "the-api-key";
let stillframe, dir;

beforeAll(async () => {
  stillframe = await startStillframe(["sandbox"]);
  dir = mkdtempSync(join(tmpdir(), "stillframe-sessions-"));
  process.env.STILLFRAME_DIR = dir;
  process.env.STILLFRAME_INSPECTORS = stillframe.inspectors;
  return async () => {
    await stillframe.stop();
    rmSync(dir, { recursive: true });
  };
});
afterEach(() => vi.restoreAllMocks());

/** Recording starts before the client has connected, as it does under TestDriver's Vitest hook. */
async function recorded(options, query = "delay=300", ...args) {
  const testdriver = new StandInClient({ apiKey: API_KEY, ...options });
  const recording = record(testdriver, ...args);
  return { testdriver: await testdriver.connect(stillframe.sandbox, query), recording, path: recording.path };
}

function lineOf(text) {
  const lines = readFileSync(import.meta.filename, "utf8").split("\n");
  return `tests/node/record-testdriver.test.ts:${lines.findIndex((line) => line.endsWith(`// ${text}`)) + 1}`;
}

test.each(["inline", "uploaded"])("replays the SDK's own result from %s screenshots", async (kind) => {
  const uploads = kind === "uploaded" ? await startUploads(API_KEY) : undefined;
  onTestFinished(() => uploads?.close());
  const { testdriver, path } = await recorded({ redraw: true, uploads });
  await testdriver.click({ ...buttons.fade, prompt: "Fade" }); // first step
  await testdriver.click({ ...buttons.spinner, redraw: { networkMonitor: true } });
  await testdriver.disconnect();

  expect(sessionLines(path, "action")).toMatchObject([
    { command: "click", label: "Fade", location: lineOf("first step"), before: expect.any(String) },
    { label: "120, 264", options: { redraw: { networkMonitor: true } } },
  ]);
  const reported = sessionLines(path, "sdk").filter(({ event }) => event === "redraw:complete");
  const { waits } = stillframeJson("replay", path);
  expect(waits.map(({ complete }) => complete)).toEqual(reported.map(({ data }) => data));
  expect(waits.flatMap(({ disagreements }) => disagreements)).toEqual([]);
  expect(waits[0].polls.some(({ diffFromInitial }) => diffFromInitial > 0.1)).toBe(true);
  expect(sessionText(path)).not.toMatch(new RegExp(`${API_KEY}|${SIGNATURE}`));
});

test("samples one request at a time, and not during the SDK's network check", async () => {
  const { testdriver } = await recorded({ redraw: { networkMonitor: true } });
  await expect.poll(() => testdriver.runner.requests.length).toBeGreaterThan(5);
  const idle = [...testdriver.runner.requests];
  for (const [index, request] of idle.slice(1).entries()) {
    expect(request.sentAt).toBeGreaterThanOrEqual(idle[index].answeredAt);
  }

  let polls = 0;
  testdriver.getEmitter().on("redraw:status", () => polls++);
  const from = testdriver.runner.requests.length;
  await testdriver.click(buttons.spinner);
  const poll = ["system.network", "system.screenshot"];
  expect(testdriver.runner.requests.slice(from).map(({ type }) => type)).toEqual([
    "system.screenshot",
    "leftClick",
    ...Array(polls).fill(poll).flat(),
  ]);
  await testdriver.disconnect();
});

test("with redraw off, shows that a failed step ran before the screen was ready", async () => {
  const printed = vi.spyOn(console, "error").mockImplementation(() => {});
  const { testdriver, path } = await recorded({}, "delay=1200");
  await sleep(500);
  await testdriver.click(buttons.skeleton);
  await sleep(200);
  await expect(testdriver.assert("the orders are listed")).rejects.toThrow("AI Assertion failed");
  await testdriver.disconnect();

  expect(sessionLines(path, "poll")).toEqual([]);
  expect(sessionLines(path).at(-1).error.message).toBe("AI Assertion failed: the orders are listed");
  const [session] = stillframeJson("check", path).sessions;
  expect(session.waits).toMatchObject([{ verdict: "early" }]);
  expect(printed).toHaveBeenCalledWith(expect.stringMatching(/npx --no-install stillframe \S+/));
});

test("keeps each lookup's box and reported cache result", async () => {
  const { testdriver, path } = await recorded({ cacheKey: "key" });
  await testdriver.find("the save button");
  const save = await testdriver.find("the save button"); // second find
  await save.click(); // element click
  await testdriver.findAll("an Edit button");
  await testdriver.assert("the orders are listed");
  await testdriver.assert("the orders are listed");
  await testdriver.disconnect();

  const lookups = sessionLines(path, "lookup");
  const boxes = [{ x: 1165, y: 28, width: 160, height: 40 }];
  expect(lookups).toMatchObject([
    {
      command: "find",
      cacheKey: "key",
      boxes,
      sent: { screen: 0.05, element: 0.8 },
      reported: { hit: false },
    },
    {
      location: lineOf("second find"),
      reported: { hit: true, strategy: "exact", imageUrl: "https://cache.invalid/1.png" },
    },
    { command: "findAll", boxes: { length: 5 } },
    { command: "assert", passed: true, sent: { screen: 0.05 }, reported: { hit: false } },
    { command: "assert", reported: { hit: true } },
  ]);
  expect(lookups.every(({ image }) => existsSync(join(path, image)))).toBe(true);
  expect(sessionLines(path, "action")).toMatchObject([
    { label: "the save button", location: lineOf("element click") },
  ]);
});

test("has every call, with its outcome and whether it retries", async () => {
  const { testdriver, path } = await recorded({ redraw: true });
  await testdriver.find("the save button").click();
  await testdriver.click({ ...buttons.fade, action: "right-click", redraw: { enabled: false } });
  await testdriver.click({ ...buttons.fade, action: "double-click", redraw: { enabled: false } });
  await testdriver.exec("sh", "document.title = 'a-password-in-a-script'"); // script
  await testdriver.wait(100);
  await testdriver.findAll("an Edit button");
  await testdriver.find("nothing at all");
  await testdriver.waitForText("the orders are listed", 4000);
  await testdriver.extract("an Edit button"); // extract
  await testdriver.disconnect();

  expect(sessionLines(path, "action")).toMatchObject([
    { command: "click", point: { x: 1245, y: 48 }, box: { x: 1165, y: 28, width: 160, height: 40 } },
    { command: "rightClick", point: buttons.fade },
    { command: "doubleClick" },
    { command: "exec", location: lineOf("script"), options: { redraw: { enabled: false } } },
  ]);
  const calls = sessionLines(path, "call");
  expect(calls).toMatchObject([
    { kind: "read", command: "find", label: "the save button", retries: true, passed: true },
    { kind: "sleep", limitMs: 100 },
    { command: "findAll", found: 5, at: expect.any(Number) },
    { command: "find", passed: false },
    { kind: "wait", command: "waitForText", retries: true, limitMs: 4000 },
    { kind: "read", command: "extract", location: lineOf("extract"), at: expect.any(Number) },
  ]);
  expect(calls.every(({ t, end }) => end >= t)).toBe(true);
  expect(sessionLines(path, "lookup").at(-1)).toMatchObject({
    command: "find",
    description: "the orders are listed",
  });
  expect(sessionText(path)).not.toContain("password");
});

test("a read ends the step before it, and an explicit wait does not", async () => {
  const { testdriver, path } = await recorded({}, "delay=1500");
  await testdriver.waitForText("the orders are listed");
  await sleep(600);
  await testdriver.click(buttons.skeleton);
  await sleep(300);
  await testdriver.extract("an Edit button");
  await sleep(3000);
  await testdriver.click(buttons.skeleton);
  await testdriver.waitForText("the orders are listed");
  await sleep(700);
  await testdriver.extract("an Edit button");
  await sleep(1500);
  await testdriver.disconnect();
  expect(stillframeJson("check", path).sessions[0].waits).toMatchObject([
    { verdict: "early" },
    { verdict: "ok" },
  ]);
});

test("leaves the test's own line as the SDK's caller", async () => {
  const { testdriver } = await recorded({});
  expect(testdriver.hover()).toContain("record-testdriver.test.ts");
  await testdriver.disconnect();
});

describe("on a hosted sandbox", () => {
  async function hosted(options, query) {
    const uploads = await startUploads(API_KEY);
    onTestFinished(() => uploads.close());
    return { uploads, ...(await recorded({ ...options, uploads }, query)) };
  }
  const screenshots = ({ runner }) => runner.requests.filter(({ type }) => type === "system.screenshot");

  test.each([
    // A look can take a second to follow the click, and the screen must then be seen still for half of one.
    ["a sleep", {}, (client, act) => act().then(() => client.wait(1900))],
    ["the SDK's wait", { redraw: true }, (_, act) => act()],
    ["settle", {}, (client, act) => settle(client, act)],
  ])("no correct step is called early after %s, and the screen never goes back", async (_, options, step) => {
    const uploads = await startUploads(API_KEY);
    onTestFinished(() => uploads.close());
    const testdriver = await new StandInClient({ apiKey: API_KEY, uploads, ...options }).connect(
      stillframe.sandbox,
      "delay=300",
    );
    await testdriver.page.evaluate(`document.body.innerHTML = "<h1 style='font-size: 600px'>0</h1>";
      onclick = () => void document.body.firstChild.textContent++`);
    await sleep(300);
    const { path } = record(testdriver);
    await sleep(1500);
    for (let click = 0; click < 5; click++) {
      // Each meets the background looks at another point of their round.
      await sleep(click * 170);
      await step(testdriver, () => testdriver.click({ x: 9, y: 9 }));
      await testdriver.extract("the number");
    }
    await sleep(1500);
    await testdriver.disconnect();

    const frames = sessionLines(path, "frame").sort((a, b) => a.t - b.t);
    const screens = frames.map(({ image }) => image).filter((image, at, all) => image !== all[at - 1]);
    expect(screens).toEqual([...new Set(screens)]);
    const { waits } = stillframeJson("check", path, "--max-early", "any").sessions[0];
    expect(waits.map(({ verdict }) => verdict).join(), JSON.stringify(waits)).toMatch(/^((ok|slow),?){5}$/);
  });

  test("looks less and less at a resting screen, and counts no upload as the page's traffic", async () => {
    const { testdriver, path } = await hosted({});
    await testdriver.waitForText("the orders are listed");
    await sleep(1000);
    const [from, known] = [screenshots(testdriver).length, sessionLines(path, "network").length];
    await sleep(12_000);
    await testdriver.disconnect();
    expect(screenshots(testdriver).length - from).toBeLessThanOrEqual(9);
    const sent = sessionLines(path, "network")
      .slice(known)
      .map(({ tx }) => tx);
    expect(sent.length).toBeGreaterThan(3);
    expect(sent.at(-1)).toBe(sent[0]);
  });

  test("stays away for as long as the server asks", async () => {
    const { testdriver, uploads, path } = await hosted({});
    uploads.ration(3);
    await expect.poll(() => uploads.refusals()).toBe(1);
    const taken = screenshots(testdriver).length;
    await sleep(1500);
    expect([uploads.refusals(), screenshots(testdriver).length]).toEqual([1, taken]);
    await expect.poll(() => sessionLines(path, "frame").length).toBeGreaterThan(taken);
    await testdriver.disconnect();
  });

  test("keeps its failed looks out of the test's log", async () => {
    const { testdriver } = await hosted({});
    const logged = [];
    testdriver.getEmitter().on("error:sandbox", (message) => logged.push(message));
    const answer = vi.spyOn(testdriver.runner, "answer").mockRejectedValue(new Error("no display"));
    await expect.poll(() => answer.mock.calls.length).toBeGreaterThan(2);
    expect(logged).toEqual([]);
    await expect(testdriver.extract("anything")).rejects.toThrow("no display");
    expect(logged).toHaveLength(1);
    vi.spyOn(console, "error").mockImplementation(() => {});
    await testdriver.disconnect();
  });
});

test("never writes typed text, keys, tokens or signed addresses", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const token = "ghp_0123456789abcdefghijklmnopqrstuvwxyz";
  const { testdriver, recording, path } = await recorded({}, "", { afterFailureMs: 0 });
  await testdriver.type("hunter2 (x)");
  await testdriver.pressKeys(["shift", "§"]);
  await testdriver.pressKeys(["ctrl", "a"]);
  await testdriver.find("the field that shows hunter2 (x)");
  await recording.stop({
    error: new Error(`hunter2 (x), ${API_KEY} and ${token} at https://me:pw@host.invalid/a?sig=${SIGNATURE}`),
  });
  await testdriver.disconnect();

  expect(sessionText(path)).not.toMatch(new RegExp(`hunter2|§|${API_KEY}|${token}|me:pw|${SIGNATURE}`));
  expect(sessionLines(path, "action").map(({ label }) => label)).toEqual([undefined, undefined, "ctrl+a"]);
  expect(sessionLines(path).at(-1).error.message).toMatch(
    /^\[typed \d], \[secret] and \[secret] at https:\/\/host.invalid\/a$/,
  );
});

test("never fails a test, whatever goes wrong with the recording", async () => {
  vi.spyOn(console, "warn").mockImplementation(() => {});
  writeFileSync(join(dir, "a file"), "");
  for (const notAClient of [undefined, {}]) await record(notAClient).stop();
  for (const options of [{ dir: join(dir, "a file") }, {}]) {
    const { testdriver, path } = await recorded({ redraw: true }, "", options);
    if (path) rmSync(path, { recursive: true });
    await testdriver.click(buttons.fade);
    expect(await testdriver.assert("the orders are listed")).toBe(true);
    await testdriver.disconnect();
  }
});

test("keeps apart the sessions of tests that run at once", async () => {
  const runs = [await recorded({}), await recorded({})];
  await Promise.all(runs.map(({ testdriver }, index) => testdriver.click({ x: 300 + index, y: 9 })));
  await Promise.all(runs.map(({ testdriver }) => testdriver.disconnect()));
  expect(runs.map(({ path }) => sessionLines(path, "action").map(({ label }) => label))).toEqual([
    ["300, 9"],
    ["301, 9"],
  ]);
});

test("records a wait of settle's as the step's real wait", async () => {
  const { testdriver, path } = await recorded({ redraw: true }, "delay=2000");
  const settled = await settle(testdriver, () => testdriver.click(buttons.spinner), {
    steady: { quietMs: 500 },
  });
  await sleep(1500);
  await testdriver.disconnect();

  expect(sessionLines(path, "action")).toMatchObject([
    { options: { settle: { rule: "steady", steady: { quietMs: 500 } } } },
  ]);
  expect(sessionLines(path, "poll")).toHaveLength(settled.polls);
  expect(stillframeJson("check", path).sessions[0].waits).toMatchObject([{ verdict: "ok" }]);
});

test("streams to a running inspector just what it writes", async () => {
  const { testdriver, path } = await recorded({}, "", { name: "streamed" });
  const open = (path) => new WebSocket(`${stillframe.origin}/api/recorder${path}?token=${stillframe.token}`);
  let id;
  open("").on(
    "message",
    (list) => (id = JSON.parse(list).recordings.find(({ name }) => name === "streamed")?.id),
  );
  await expect.poll(() => id).toBeDefined();
  const [lines, images] = [[], []];
  const watcher = open(`/${id}`).on("message", (data, isBinary) => (isBinary ? images : lines).push(data));
  await testdriver.click(buttons.fade);
  await expect.poll(() => images.length).toBeGreaterThan(1);
  await Promise.all([once(watcher, "close"), testdriver.disconnect()]);
  expect(`${lines.join("\n")}\n`).toBe(sessionText(path));
  expect(images).toHaveLength(readdirSync(join(path, "frames")).length);
});

test("leaves a session that opens when its process is killed", async () => {
  const script = `
    import { record } from "./target/npm/testdriver.js";
    import { StandInClient } from "./tests/support/testdriver.ts";
    const testdriver = await new StandInClient({ redraw: true }).connect(process.argv[1]);
    console.log(record(testdriver).path);
    testdriver.getEmitter().on("redraw:status", ({ timeout }) => timeout.elapsed > 500 && process.kill(process.pid, "SIGKILL"));
    await testdriver.click(${JSON.stringify(buttons.slide)});`;
  const env = { ...process.env, TMPDIR: dir };
  const child = spawn(
    process.execPath,
    ["--import", "tsx", "--input-type=module", "-e", script, stillframe.sandbox],
    { env },
  );
  const [[path], [, signal]] = await Promise.all([once(child.stdout, "data"), once(child, "exit")]);
  expect(signal).toBe("SIGKILL");
  expect(stillframeJson("replay", String(path).trim()).waits).toMatchObject([{ command: "click" }]);
});

test.runIf(process.platform === "linux")("loses no step to a disk that is full for a moment", async () => {
  const script = `
    import { execFileSync } from "node:child_process";
    import { statSync } from "node:fs";
    import { setTimeout as sleep } from "node:timers/promises";
    import { record } from "./target/npm/testdriver.js";
    import { StandInClient } from "./tests/support/testdriver.ts";
    const limitFiles = (bytes) => execFileSync("prlimit", ["--pid=" + process.pid, "--fsize=" + bytes + ":"]);
    const testdriver = await new StandInClient().connect(process.argv[1]);
    const { path } = record(testdriver);
    await testdriver.assert("the orders are listed");
    await sleep(300);
    limitFiles(statSync(path + "/session.jsonl").size + 10);
    await testdriver.click(${JSON.stringify(buttons.fade)});
    await sleep(1500);
    await testdriver.assert("the orders are listed");
    await sleep(300);
    limitFiles("unlimited");
    await testdriver.assert("the orders are listed");
    await testdriver.disconnect();
    console.log(path);`;
  const args = ["--import", "tsx", "--input-type=module", "-e", script, stillframe.sandbox];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args);
  const path = stdout.trim();
  expect(stderr).toContain("the recording may be incomplete");
  expect(sessionLines(path, "lookup")).toHaveLength(3);
  expect(sessionLines(path, "gap").length).toBeGreaterThan(0);
  const [{ waits, warnings }] = stillframeJson("check", path, "--max-unreadable", "any").sessions;
  expect(waits).toMatchObject([{ command: "click", verdict: "unknown" }]);
  expect(warnings.join()).toContain("could not be saved (EFBIG)");
});
