import {
  type RecordArguments,
  type Recorder,
  type Recording,
  type Subject,
  startRecording,
} from "./record/recorder.js";
import { callerOfSettle } from "./record/callers.js";
import { type Screenshot, type SettleOptions, type Settled, settleOn } from "./settle.js";
import { spy } from "./record/spy.js";
import { RunKeeper, type SuiteOptions } from "./suite/keeper.js";
import { replaceRedraw } from "./testdriver/redraw.js";
import { type Client, type TestDriverClient, settingsIn } from "./testdriver/client.js";
import { screenOf } from "./testdriver/screen.js";
import { Watcher } from "./testdriver/watcher.js";

export type { RecordOptions, Recording } from "./record/recorder.js";
export type { SettleOptions, Settled, SuiteOptions, TestDriverClient };

/** Records the client's screenshots, inputs, waits, reads and lookups as a session. It never fails a test. */
export function record(testdriver: TestDriverClient, ...args: RecordArguments): Recording {
  const client = testdriver as Client;
  return startRecording(
    () => subjectOf(client),
    args,
    (recorder) => new Watcher(client, recorder).attach(),
  );
}

/**
 * Makes every command wait by Stillframe's rule in place of redraw, records the test, and learns each
 * step's ready screen when it passes. Given TestDriver's class, it does so for each client that connects.
 */
export function learnWaits(testdriver: TestDriverClient, options?: SuiteOptions): Recording;
export function learnWaits(sdk: { prototype: TestDriverClient }, options?: SuiteOptions): void;
export function learnWaits(
  target: TestDriverClient | { prototype: TestDriverClient },
  options: SuiteOptions = {},
): Recording | void {
  if ("prototype" in target)
    return spy(
      target.prototype,
      "connect",
      (_, client) => void learnWaits(client as TestDriverClient, options),
    );
  const client = target as Client;
  const attach = (recorder: Recorder): void => {
    new Watcher(client, recorder).attach();
    replaceRedraw(client, recorder, options.settle);
  };
  return startRecording(() => subjectOf(client), [options], attach, new RunKeeper(options));
}

function subjectOf(client: Client): Subject {
  return {
    screen: screenOf(client),
    header: {
      producer: "stillframe/testdriver",
      os: client.os ?? "linux",
      options: {
        ...settingsIn(client.options),
        ...(client._cacheExplicitlyDisabled ? { cache: false } : {}),
      },
    },
    isReachable: () => screenOf(client).isReachable(),
    context: client.__vitestContext?.context,
  };
}

/** Runs the action, and waits until the screen is at rest. */
export function settle<Value>(
  target: TestDriverClient | Screenshot,
  action: () => Value,
  options?: SettleOptions,
): Promise<Settled<Awaited<Value>>> {
  return settleOn(
    typeof target === "function" ? target : screenOf(target as Client),
    action,
    options,
    callerOfSettle(),
  );
}
