// From a test that fails one run in eight, through its recordings, to a fix that passes.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { record, settle } from "stillframe/testdriver";
import { expect, onTestFinished, test } from "vitest";
import { stillframeJson } from "../support/sessions.ts";
import { runPasted } from "../support/snippets.ts";
import { startStillframe } from "../support/stillframe.ts";
import { StandInClient } from "../support/testdriver.ts";

const SLOW_MS = 3000;
const RESPONSE_TIMES = [200, 350, 150, 400, 250, SLOW_MS, 300, 200];

test(
  "a flaky test's guilty step is found, and the exported fix makes it pass",
  { timeout: 300_000 },
  async () => {
    const stillframe = await startStillframe(["sandbox"]);
    const dir = mkdtempSync(join(tmpdir(), "stillframe-flaky-"));
    onTestFinished(() => stillframe.stop().then(() => rmSync(dir, { recursive: true })));

    async function run(delay, loadOrders) {
      const testdriver = await new StandInClient({ redraw: true }).connect(
        stillframe.sandbox,
        `delay=${delay}`,
      );
      const recording = record(testdriver, { dir, name: "orders", live: false });
      await testdriver.find("the fade button").click();
      await loadOrders(testdriver);
      const passed = await testdriver.assert("the orders are listed").catch(() => false);
      await recording.stop({ passed });
      await testdriver.disconnect();
      return { passed, path: recording.path };
    }

    const runs = [];
    for (const delay of RESPONSE_TIMES)
      runs.push(await run(delay, (testdriver) => testdriver.find("the spinner button").click()));
    expect(runs.map(({ passed }) => passed)).toEqual(RESPONSE_TIMES.map((delay) => delay !== SLOW_MS));

    const { waits } = stillframeJson("replay", runs.find(({ passed }) => !passed).path);
    const guilty = waits.filter(({ verdict }) => verdict === "early");
    expect(guilty).toMatchObject([
      { label: "the spinner button", cause: { message: expect.stringContaining("spinner") } },
    ]);

    const checked = stillframeJson("check", dir).sessions;
    expect(checked.map(({ flagged }) => flagged)).toEqual(checked.map(({ passed }) => !passed));
    const { failure } = checked.find(({ passed }) => !passed);
    expect(failure.summary).toMatch(/^The wait after `click the spinner button` .* too soon/);

    const ownLine = 'await testdriver.find("the spinner button").click();';
    const { code } = stillframeJson("tune", dir).code.find(({ needsWaiter }) => needsWaiter);
    const wrapped = code.split("\n\n").find((part) => part.includes("the spinner button"));
    for (const fix of [`${ownLine}\n${failure.fix.code}`, wrapped]) {
      const fixed = await run(SLOW_MS, (testdriver) => runPasted(fix, { settle, testdriver }, ownLine));
      expect(stillframeJson("check", fixed.path)).toMatchObject({
        passed: true,
        sessions: [{ passed: true }],
      });
    }
  },
);
