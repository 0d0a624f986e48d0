import type { Page } from "playwright-core";
import { streamFrames } from "./playwright/frames.js";
import { screenOf } from "./playwright/screen.js";
import { Steps } from "./playwright/steps.js";
import { connectionOf, reportTyping } from "./playwright/typing.js";
import {
  type RecordArguments,
  type Recorder,
  type Recording,
  type Subject,
  startRecording,
} from "./record/recorder.js";
import { callerOfSettle } from "./record/callers.js";
import { complain } from "./record/spy.js";
import { type Screenshot, type SettleOptions, type Settled, settleOn } from "./settle.js";

export type { RecordOptions, Recording } from "./record/recorder.js";
export type { SettleOptions, Settled };

/** Records the page's frames, steps and requests in flight as a session. It never fails a test. */
export function record(page: Page, ...args: RecordArguments): Recording {
  const subject = (): Subject => {
    // Before anything is written: without it, typed text could not be kept out.
    connectionOf(page);
    return {
      screen: screenOf(page),
      header: { producer: "stillframe/playwright", os: process.platform },
      isReachable: () => !page.isClosed(),
    };
  };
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
    callerOfSettle(),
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
  recorder.onStop.push(reportTyping(page, recorder.secrets));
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
