import { type RecordArguments, type Recording, type Subject, startRecording } from "./record/recorder.js";
import { callerOfSettle } from "./record/callers.js";
import { type Screenshot, type SettleOptions, type Settled, settleOn } from "./settle.js";
import { type Client, type TestDriverClient, settingsIn } from "./testdriver/client.js";
import { screenOf } from "./testdriver/screen.js";
import { Watcher } from "./testdriver/watcher.js";

export type { RecordOptions, Recording } from "./record/recorder.js";
export type { SettleOptions, Settled, TestDriverClient };

/** Records the client's screenshots, inputs, waits, reads and lookups as a session. It never fails a test. */
export function record(testdriver: TestDriverClient, ...args: RecordArguments): Recording {
  const client = testdriver as Client;
  const subject = (): Subject => ({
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
  });
  return startRecording(subject, args, (recorder) => new Watcher(client, recorder).attach());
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
