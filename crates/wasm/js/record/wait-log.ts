// Holds back the step that `settle`'s action makes, which then gets that wait in place of the SDK's.

import type { Look, PastStep, WaitLog } from "../screen.js";
import type { Recorder } from "./recorder.js";
import type { Entry } from "./writer.js";

export class WaitLogs {
  /** While `settle` runs its action: the latest step and its wait, which `settle` may yet claim. */
  #held: Entry[] | undefined;

  /** Whether any wait saw something else than what had been learned. */
  hasNews = false;
  /** Hears of the look on which a learned wait has ended. */
  onLastLook: ((look: Look) => void) | undefined;

  constructor(private readonly recorder: Recorder) {}

  /** For an action, and then the polls and events of its wait. */
  write(entry: Entry): void {
    if (entry.type === "action") this.#release();
    if (this.#held) this.#held.push(entry);
    else this.recorder.write(entry);
  }

  begin(settings: object, location: string | undefined, past?: PastStep): WaitLog {
    const { recorder } = this;
    const resumeSampling = recorder.sampler.hold();
    let [baseline, action, t]: [Look?, string?, number?] = [undefined, past?.id];
    /** For a past step, they go with its first poll. */
    let options: object | undefined;
    let last: Look | undefined;
    return {
      lookedBefore: (look) => {
        recorder.saw((baseline = look));
        this.#held ??= [];
      },
      acted: (at) => {
        t = recorder.time(at);
        if (!past && !this.#held?.length)
          recorder.action({ t, command: "action", inputAt: recorder.time(baseline?.at) });
        return recorder.latestStep;
      },
      started: (lesson) => {
        options = { settle: settings, learned: lesson && (JSON.parse(lesson) as unknown) };
        const step = past ? undefined : this.#held?.[0];
        this.#held = undefined;
        if (!step) return;
        const place = location ? { location, callers: callersBeyond(step, location) } : {};
        recorder.write({ ...step, ...place, t, options, before: baseline?.image });
        [action, options] = [String(step.id), undefined];
      },
      polled: (look) => {
        recorder.saw((last = look));
        const { at, image, network } = look;
        if (action)
          recorder.write({ type: "poll", t: recorder.time(at), action, image, options, ...network });
        options = undefined;
      },
      ended: (isAsLearned) => {
        this.hasNews ||= !isAsLearned;
        if (isAsLearned && last) this.onLastLook?.(last);
        this.#release();
        this.#held = undefined;
        recorder.steps.waited();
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
