import type { Page } from "playwright-core";
import { screenOf } from "./playwright/screen.js";
import { Watcher, subjectOf } from "./playwright/watcher.js";
import { callerOfSettle } from "./record/callers.js";
import { type RecordArguments, type Recording, startRecording } from "./record/recorder.js";
import { type Screenshot, type SettleOptions, type Settled, settleOn } from "./settle.js";

export type { RecordOptions, Recording } from "./record/recorder.js";
export type { SettleOptions, Settled };

/** Records the page and all that the test does, and each popup or tab beside it. It never fails a test. */
export function record(page: Page, ...args: RecordArguments): Recording {
  return startRecording(
    () => subjectOf(page),
    args,
    (recorder) => new Watcher(page, recorder).attach(),
  );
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
