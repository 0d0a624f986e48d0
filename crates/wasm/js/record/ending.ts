// How a run ended, and at which step.

import { locationOfError } from "./callers.js";
import type { Outcome, RunResult, TestResult } from "./runner.js";

export interface Step {
  t: number;
  location?: string;
}

export interface Ending {
  passed?: boolean;
  outcome?: Outcome;
  failure?: Step & { error: unknown };
}

const PASSED: Partial<Record<Outcome, boolean>> = { passed: true, failed: false, timedOut: false };

export function runResultOf({ passed, error }: TestResult): RunResult {
  if (passed) return { outcome: "passed" };
  return passed === false || error !== undefined ? { outcome: "failed", error } : {};
}

export function hasFailed({ passed, failure }: Ending): boolean {
  return passed === false || failure !== undefined;
}

export class Failures {
  readonly #byLine = new Map<string | undefined, Step>();
  /** Unless a step has succeeded since. It is the test's fate where no runner says. */
  #latest: (Step & { error: unknown }) | undefined;
  #unended: Step | undefined;

  stepEnded({ t, location }: Step, error: unknown): void {
    this.#latest = error === undefined ? undefined : { t, location, error };
    if (this.#latest) this.#byLine.set(location, this.#latest);
  }

  stepNeverEnded({ t, location }: Step): void {
    this.#unended = { t, location };
  }

  /** A test may catch an error and go on, so the step at the line of the test's own error comes first. */
  ending({ outcome, error: reported }: RunResult, now: number): Ending {
    const passed = outcome && PASSED[outcome];
    const error = outcome && passed !== false ? undefined : (reported ?? this.#latest?.error);
    if (error === undefined) return { passed, outcome };
    const location = locationOfError(error);
    const hanging = outcome === "timedOut" ? this.#unended : undefined;
    const step = hanging ?? this.#byLine.get(location ?? "") ?? this.#latest ?? { t: now, location };
    return { passed, outcome, failure: { t: step.t, location: step.location ?? location, error } };
  }
}
