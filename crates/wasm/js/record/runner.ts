// What Vitest and Playwright Test know of the running test.

import { fromWorkingFolder } from "./callers.js";

export interface VitestTask {
  name: string;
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
  errors: unknown[];
}

export type TestContext = VitestContext | PlaywrightTestInfo;

export interface TestResult {
  passed?: boolean;
  error?: unknown;
}

export interface RunningTest {
  name: string;
  file: string;
  attempt: number;
  result(): TestResult;
  onFinished?(hook: () => Promise<void>): void;
}

const HOOK_LIMIT_MS = 60_000;

export function isTestContext(value: object | undefined): value is TestContext {
  return value !== undefined && ("task" in value || "titlePath" in value);
}

export function runningTest(context: TestContext): RunningTest {
  return "task" in context ? ofVitest(context) : ofPlaywright(context);
}

function ofVitest(context: VitestContext): RunningTest {
  const { task } = context;
  const names = (part?: VitestTask): string[] => (part ? [...names(part.suite), part.name] : []);
  return {
    name: names(task).join(" > "),
    file: fromWorkingFolder(task.file?.filepath ?? ""),
    attempt: (task.result?.retryCount ?? 0) + 1,
    result() {
      if (task.result?.state === "fail") return { passed: false, error: task.result.errors?.at(-1) };
      return task.result?.state === "pass" ? { passed: true } : {};
    },
    onFinished: (hook) => context.onTestFinished(hook, HOOK_LIMIT_MS),
  };
}

function ofPlaywright(info: PlaywrightTestInfo): RunningTest {
  return {
    name: info.titlePath.slice(1).join(" > "),
    file: fromWorkingFolder(info.file),
    attempt: info.retry + 1,
    result: () =>
      info.status === "skipped" ? {} : { passed: info.status === "passed", error: info.errors[0] },
  };
}
