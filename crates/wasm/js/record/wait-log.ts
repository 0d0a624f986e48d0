// Holds back the step that `settle`'s action makes, which then gets that wait in place of the SDK's.

import type { Look, WaitLog } from "../screen.js";
import type { Recorder } from "./recorder.js";
import type { Entry } from "./writer.js";

export class WaitLogs {
  /** While `settle` runs its action: the latest step and its wait, which `settle` may yet claim. */
  #held: Entry[] | undefined;

  constructor(private readonly recorder: Recorder) {}

  /** For an action, and then the polls and events of its wait. */
  write(entry: Entry): void {
    if (entry.type === "action") this.#release();
    if (this.#held) this.#held.push(entry);
    else this.recorder.write(entry);
  }

  begin(settings: object, location: string | undefined): WaitLog {
    const { recorder } = this;
    const resumeSampling = recorder.sampler.hold();
    let baseline: Look | undefined;
    let action: unknown;
    return {
      lookedBefore: (look) => {
        recorder.saw((baseline = look));
        this.#held ??= [];
      },
      started: (at) => {
        const t = recorder.time(at);
        if (!this.#held?.length)
          recorder.action({ t, command: "action", inputAt: recorder.time(baseline?.at) });
        const step = this.#held?.[0];
        this.#held = undefined;
        action = step?.id;
        if (!step) return;
        const place = location ? { location, callers: callersBeyond(step, location) } : {};
        recorder.write({ ...step, ...place, t, options: { settle: settings }, before: baseline?.image });
      },
      polled: (look) => {
        recorder.saw(look);
        const { at, image, network } = look;
        if (action) recorder.write({ type: "poll", t: recorder.time(at), action, image, ...network });
      },
      ended: () => {
        this.#release();
        this.#held = undefined;
        resumeSampling();
      },
    };
  }

  #release(): void {
    for (const entry of this.#held?.splice(0) ?? []) this.recorder.write(entry);
  }
}

function callersBeyond(step: Entry, location: string): unknown[] {
  const places = [step.location, step.callers ?? []].flat();
  return places.includes(location) ? places.slice(places.indexOf(location) + 1) : [];
}
