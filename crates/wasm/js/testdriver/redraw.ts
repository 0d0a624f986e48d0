// Puts our wait in the place of the SDK's redraw, which every input of every command goes through.

import type { Recorder } from "../record/recorder.js";
import { spy } from "../record/spy.js";
import type { Screen } from "../screen.js";
import { type SettleOptions, settleOn } from "../settle.js";
import { type Client, type Redraw, fieldsOf } from "./client.js";
import { ownRequests, screenOf } from "./screen.js";

/** Between the SDK's `start`, which comes before an input, and its `wait`. */
interface Begun {
  acted(): void;
  broken(error: unknown): void;
  over: Promise<unknown>;
}

export function replaceRedraw(client: Client, recorder: Recorder, settings?: SettleOptions): void {
  const screen: Screen = screenOf(client);
  const { agent } = client;
  if (!agent) throw new Error("this version of TestDriver has no redraw to replace");
  let begun: Begun | undefined;
  const breakOff = (): void => {
    begun?.broken(new Error("no input followed"));
    begun = undefined;
  };

  const start: Redraw["start"] = async (options) => {
    const broken = begun?.over;
    breakOff();
    await broken?.catch(() => {});
    // A command can turn its wait off, and `settle` may be waiting for it already.
    if (options?.enabled === false || screen.waits) return;
    await new Promise<void>((hasLooked, fail) => {
      const act = (): Promise<void> =>
        new Promise((acted, broken) => {
          begun = { acted, broken, over };
          hasLooked();
        });
      const over = settleOn(screen, act, settings);
      over.catch(fail);
    });
  };
  const wait: Redraw["wait"] = async () => {
    const own = begun;
    begun = undefined;
    own?.acted();
    await own?.over;
  };

  // Connecting makes a new one.
  let redraw = agent.redraw && Object.assign(agent.redraw, { start, wait });
  const set = (next: Redraw | undefined): void =>
    void (redraw = next && Object.assign(next, { start, wait }));
  Object.defineProperty(agent, "redraw", { get: () => redraw, set, enumerable: true, configurable: true });
  spy(client.sandbox, "send", ([request]) => {
    if (ownRequests.has(fieldsOf(request))) return;
    // Commands that only look, such as `waitForText`, call `start` and never `wait`.
    if (fieldsOf(request).type === "system.screenshot") breakOff();
    return ({ error }) => error === undefined || breakOff();
  });
  recorder.onStop.push(breakOff);
}
