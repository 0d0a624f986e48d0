// What Vitest and Playwright Test know of the running test.

import { oneEach } from "../screen.js";
import { type StackFrame, fromWorkingFolder } from "./callers.js";
import { type CallResult, sharedSpy, spy } from "./spy.js";

export interface VitestTask {
  name: string;
  fails?: boolean;
  suite?: VitestTask;
  file?: { filepath: string };
  result?: { state: string; retryCount?: number; errors?: unknown[] };
}

/** The argument of a Vitest test. */
export interface VitestContext {
  task: VitestTask;
  onTestFinished(hook: () => Promise<void>, timeout?: number): void;
}

/** The second argument of a Playwright test. */
export interface PlaywrightTestInfo {
  titlePath: string[];
  file: string;
  retry: number;
  status?: string;
  expectedStatus?: string;
  errors: unknown[];
}

export type TestContext = VitestContext | PlaywrightTestInfo;

export interface TestResult {
  passed?: boolean;
  error?: unknown;
}

export type Outcome = "passed" | "failed" | "timedOut" | "failedAsExpected" | "skipped" | "interrupted";

export interface RunResult {
  /** Undefined while the test's body is still running. */
  outcome?: Outcome;
  error?: unknown;
}

/** A `test.step`, an assertion, a call or a hook, as Playwright Test lists them in its report. */
export interface RunnerStep {
  stepId: string;
  category: string;
  title: string;
  stack?: StackFrame[];
  location?: StackFrame;
}

/** It may return a function, to hear the step's error or its lack of one. */
export type StepObserver = (step: RunnerStep) => void | ((error: unknown) => void);

export interface RunningTest {
  runner: "vitest" | "playwright";
  name: string;
  file: string;
  attempt: number;
  result(): RunResult;
  /** Only Vitest waits for the hook. */
  onFinished(hook: () => Promise<void>): void;
  onStep?(observer: StepObserver): void;
}

const HOOK_LIMIT_MS = 60_000;

export function isTestContext(value: object | undefined): value is TestContext {
  return value !== undefined && ("task" in value || "titlePath" in value);
}

export function runningTest(context: TestContext): RunningTest {
  return "task" in context ? ofVitest(context) : ofPlaywright(context);
}

/** For a test that is marked as one that fails. */
function inverted({ outcome, error }: RunResult): RunResult {
  if (outcome === "failed") return { outcome: "failedAsExpected" };
  return outcome === "passed"
    ? { outcome: "failed", error: "Expected to fail, but passed" }
    : { outcome, error };
}

function ofVitest(context: VitestContext): RunningTest {
  const { task } = context;
  const names = (part?: VitestTask): string[] => (part ? [...names(part.suite), part.name] : []);
  const outcomes: Record<string, Outcome | undefined> = { pass: "passed", fail: "failed", skip: "skipped" };
  return {
    runner: "vitest",
    name: names(task).join(" > "),
    file: fromWorkingFolder(task.file?.filepath ?? ""),
    attempt: (task.result?.retryCount ?? 0) + 1,
    result() {
      const outcome = outcomes[task.result?.state ?? ""];
      if (outcome !== "failed") return task.fails ? inverted({ outcome }) : { outcome };
      const error = task.result?.errors?.at(-1);
      if (String(Object(error).message).startsWith("Test timed out")) return { outcome: "timedOut", error };
      return task.fails ? inverted({ outcome }) : { outcome, error };
    },
    onFinished: (hook) => context.onTestFinished(hook, HOOK_LIMIT_MS),
  };
}

/** Every step is made by this method. It is no part of Playwright's public API. */
const ADD_STEP = "_addStep";
const stepObserversOf = oneEach((info: PlaywrightTestInfo) => sharedSpy(info, ADD_STEP));

function ofPlaywright(info: PlaywrightTestInfo): RunningTest {
  const onStep = (observer: StepObserver): void => {
    stepObserversOf(info).add(() => ({ value: step }: CallResult) => {
      const onEnd = observer(step as RunnerStep);
      if (onEnd) spy(step as RunnerStep, "complete", ([result]) => onEnd(Object(result).error));
    });
  };
  const isAfterBody = ({ category, title }: RunnerStep): boolean =>
    category === "hook" && title === "After Hooks";
  // The status reads "passed" from the start.
  let isBodyOver = !(ADD_STEP in info);
  onStep((step) => void (isBodyOver ||= isAfterBody(step)));
  return {
    runner: "playwright",
    name: info.titlePath.slice(1).join(" > "),
    file: fromWorkingFolder(info.file),
    attempt: info.retry + 1,
    result() {
      const result = { outcome: info.status as Outcome | undefined, error: info.errors[0] };
      if (result.outcome === "passed" && !isBodyOver) return {};
      return info.expectedStatus === "failed" ? inverted(result) : result;
    },
    onFinished: (hook) => onStep((step) => (isAfterBody(step) ? () => void hook() : undefined)),
    onStep,
  };
}
