// Tunes on real runs of the demo, and tries the result on new ones.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { record, settle } from "stillframe/testdriver";
import { expect, onTestFinished, test } from "vitest";
import { buttons } from "../support/demo.ts";
import { stillframeJson } from "../support/sessions.ts";
import { startStillframe } from "../support/stillframe.ts";
import { StandInClient } from "../support/testdriver.ts";

/** Set it to 20 for the figures in docs/tuning.md. */
const RUNS = Number(process.env.STILLFRAME_RUNS ?? 1);
const FITTED = Math.min(5, RUNS + 1);
const steps = ["spinner", "skeleton"];

/** Spread evenly over a range of response times. */
const delays = (count, least, most) =>
  Array.from({ length: count }, (_, run) =>
    Math.round(most - ((most - least) * run) / Math.max(1, count - 1)),
  );

test("tuned settings are never early in new runs", { timeout: 120_000 + RUNS * 30_000 }, async () => {
  const stillframe = await startStillframe(["sandbox"]);
  const dir = mkdtempSync(join(tmpdir(), "stillframe-tuned-"));
  onTestFinished(() => stillframe.stop());
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const isReady = (testdriver) => testdriver.page.evaluate("demo.readyAt !== null");

  for (const delay of delays(FITTED, 500, 2200)) {
    const testdriver = await new StandInClient().connect(stillframe.sandbox, `delay=${delay}`);
    const recording = record(testdriver, { dir, name: `run ${delay}`, live: false });
    await sleep(1000); // For a frame from before the first click.
    for (const step of steps) {
      await testdriver.click({ ...buttons[step], prompt: step });
      await expect.poll(() => isReady(testdriver)).toBe(true);
      await sleep(1500);
    }
    await recording.stop();
    await testdriver.disconnect();
  }
  const { settings, candidates, best, heldOut } = stillframeJson("tune", dir);
  const sdk = candidates.find(({ label }) => label === "testdriver, screen");
  expect(sdk.score.early).toBeGreaterThan(0);

  let early = 0;
  for (const delay of delays(RUNS, 300, 3000)) {
    const testdriver = await new StandInClient().connect(stillframe.sandbox, `delay=${delay}`);
    for (const step of steps) {
      const { ending } = await settle(testdriver, () => testdriver.click(buttons[step]), settings);
      expect(ending).toBe("settled");
      early += Number(!(await isReady(testdriver)));
    }
    await testdriver.disconnect();
  }
  console.log(`${sdk.label}: ${sdk.score.text}. Chosen: ${candidates[best].label}.`);
  console.log(`${heldOut.text} In ${RUNS} new runs, ${early} of ${RUNS * steps.length} waits were early.`);
  expect(early).toBe(0);
});
