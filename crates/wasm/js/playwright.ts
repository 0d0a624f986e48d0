import type { Page } from "playwright-core";
import { streamFrames } from "./playwright/frames.js";
import { screenOf } from "./playwright/screen.js";
import { Steps } from "./playwright/steps.js";
import {
  type RecordArguments,
  type Recorder,
  type Recording,
  type Subject,
  startRecording,
} from "./record/recorder.js";
import { callerLocations, complain } from "./record/spy.js";
import { type Screenshot, type SettleOptions, type Settled, settleOn } from "./settle.js";

export type { RecordOptions, Recording } from "./record/recorder.js";
export type { SettleOptions, Settled };

/** Records the page's frames, steps and requests in flight as a session. It never fails a test. */
export function record(page: Page, ...args: RecordArguments): Recording {
  const subject = (): Subject => ({
    screen: screenOf(page),
    header: { producer: "stillframe/playwright", os: process.platform },
    isReachable: () => !page.isClosed(),
  });
  return startRecording(subject, args, (recorder) => watch(page, recorder));
}

/** Runs the action, and waits until the screen is at rest. */
export function settle<Value>(
  target: Page | Screenshot,
  action: () => Value,
  options?: SettleOptions,
): Promise<Settled<Awaited<Value>>> {
  return settleOn(
    typeof target === "function" ? target : screenOf(target),
    action,
    options,
    callerLocations()[0],
  );
}

function watch(page: Page, recorder: Recorder): void {
  const screen = screenOf(page);
  const steps = new Steps(page, recorder);
  const browser = page.context().browser();
  // Other browsers have no lossless stream, and are sampled.
  recorder.isStreaming = (browser?.browserType().name() ?? "chromium") === "chromium";
  screen.onTraffic = (counters) => recorder.traffic(counters);
  recorder.traffic(screen.counters());
  steps.attach();
  for (const closable of [page, page.context(), browser]) {
    if (closable) recorder.finishBefore(closable, "close");
  }
  page.on("close", () => void recorder.stop());

  const stream = async (): Promise<void> => {
    const devtools = await screen.devtools;
    if (devtools) await Promise.all([streamFrames(devtools, screen, recorder), steps.timeInputs(devtools)]);
    else recorder.isStreaming = false;
  };
  stream().catch((error: unknown) => page.isClosed() || complain(error));
}
