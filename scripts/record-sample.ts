// Records the inspector's bundled sample: two runs of one test of the demo app.
// After `cargo xtask build`, run `npm run sample`. It needs ffmpeg.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { record } from "stillframe/testdriver";
import { buttons } from "../tests/support/demo.ts";
import { sessionLines } from "../tests/support/sessions.ts";
import { program, root, startStillframe } from "../tests/support/stillframe.ts";
import { StandInClient } from "../tests/support/testdriver.ts";

const MOST_BYTES = 2_000_000;
/** Stands for the time that TestDriver's model takes between two steps. */
const THINKING_MS = 2400;

async function ordersTest(testdriver: StandInClient): Promise<void> {
  const click = async (name: keyof typeof buttons, prompt: string): Promise<void> => {
    await sleep(THINKING_MS);
    await testdriver.click({ ...buttons[name], prompt });
  };
  await testdriver.find("the sales chart");
  await testdriver.find("the save button");
  await click("loop", "Loop");
  await click("loop", "Loop again, to stop it");
  await click("fade", "Fade");
  await click("tiny", "Tiny change");
  await click("skeleton", "Skeleton");
  await click("slide", "Slow slide");
  await click("spinner", "Spinner");
  if (!(await testdriver.find("the Edit button of the first order")).found()) {
    throw new Error("the Edit button of the first order was not found");
  }
}

async function recordRun(sandbox: string, dir: string, name: string, query: string): Promise<string> {
  const testdriver = await new StandInClient({ redraw: true, cacheKey: "orders", margin: 6 }).connect(
    sandbox,
    query,
  );
  const recording = record(testdriver, { name, dir, sampleMs: 150, live: false });
  await sleep(500);
  const result = await ordersTest(testdriver).then(
    () => ({ passed: true }),
    (error: unknown) => ({ error }),
  );
  await recording.stop(result);
  await testdriver.disconnect();
  if (!recording.path) throw new Error("nothing was recorded");
  return recording.path;
}

function pack(session: string, zip: string): void {
  // No TestDriver server was asked, and every step was made from this file.
  const lines = sessionLines(session).map((line) => {
    const test = line.type === "session" ? { file: "orders.test.ts", name: "loads the orders" } : undefined;
    return `${JSON.stringify({ ...line, test, reported: undefined, location: undefined })}\n`;
  });
  writeFileSync(join(session, "session.jsonl"), lines.join(""));
  execFileSync(program, ["convert", session, zip, "--force"], { stdio: "inherit" });
}

const sample = join(root, "www/sample");
const scratch = mkdtempSync(join(tmpdir(), "stillframe-sample-"));
const stillframe = await startStillframe(["sandbox"]);
try {
  mkdirSync(sample, { recursive: true });
  for (const [name, query] of [
    ["yesterday", "delay=700"],
    ["today", "delay=2400&variant=delete"],
  ] as const) {
    pack(await recordRun(stillframe.sandbox, scratch, name, query), join(sample, `${name}.zip`));
  }
} finally {
  await stillframe.stop();
  rmSync(scratch, { recursive: true });
}
const bytes = readdirSync(sample).reduce((sum, file) => sum + statSync(join(sample, file)).size, 0);
console.log(`The sample takes ${bytes} bytes.`);
if (bytes > MOST_BYTES) throw new Error(`That is more than ${MOST_BYTES}.`);
