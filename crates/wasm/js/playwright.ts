import type { Page } from "playwright-core";
import { type Fixtures, fixtures, settingsOf } from "./playwright/fixture.js";
import { screenOf } from "./playwright/screen.js";
import { Watcher, subjectOf } from "./playwright/watcher.js";
import { callerOfSettle } from "./record/callers.js";
import { type RecordArguments, type Recording, startRecording } from "./record/recorder.js";
import { type Screenshot, type SettleOptions, type Settled, settleOn, settleSince } from "./settle.js";
import type { SuiteOptions } from "./suite/keeper.js";

export type { RecordOptions, Recording } from "./record/recorder.js";
export type { SettleOptions, Settled, SuiteOptions };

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

/**
 * For `test.extend`. It records every page and popup, attaches a failed run's recording and its cause to
 * the report, and lets `ready` and `settle` learn from passing runs.
 */
export function stillframe(options: SuiteOptions = {}): Fixtures {
  return fixtures(options);
}

/** Goes where a `waitForTimeout` stood, and waits until the page's latest input has taken effect. */
export function ready(page: Page, options?: SettleOptions): Promise<Settled<undefined>> {
  return settleSince(screenOf(page), { ...settingsOf.get(page.context()), ...options });
}
