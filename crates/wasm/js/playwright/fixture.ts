// A fixture that records every page of a test, and says in Playwright's report why a run failed.

import type { BrowserContext, Page } from "playwright-core";
import { runProgram } from "../program.js";
import { fromWorkingFolder } from "../record/callers.js";
import { type Recording, startRecording } from "../record/recorder.js";
import type { PlaywrightTestInfo } from "../record/runner.js";
import { complain } from "../record/spy.js";
import type { SettleOptions } from "../settle.js";
import { RunKeeper, type SuiteOptions } from "../suite/keeper.js";
import type { Shelf } from "../suite/shelf.js";
import { Watcher, subjectOf } from "./watcher.js";

interface TestInfo extends PlaywrightTestInfo {
  project: { name: string };
  outputPath(name: string): string;
  attach(name: string, content: { body?: string; path?: string; contentType: string }): Promise<void>;
}

export interface Fixtures {
  context(
    fixtures: { context: BrowserContext },
    use: (context: BrowserContext) => Promise<void>,
    testInfo: TestInfo,
  ): Promise<void>;
}

interface Failure {
  explained: boolean;
  summary: string;
  fix?: { note: string; code: string };
  prove?: string;
  open: string;
}

/** What the fixture was given for the waits of a context's pages. */
export const settingsOf = new WeakMap<BrowserContext, SettleOptions | undefined>();

export function fixtures(options: SuiteOptions): Fixtures {
  return {
    context: async ({ context }, use, testInfo) => {
      const keeper = new RunKeeper(options, testInfo.project.name);
      let recording: Recording | undefined;
      // The first page's recording takes in the others.
      context.once("page", (page: Page) => {
        recording = startRecording(
          () => subjectOf(page),
          [testInfo, options],
          (recorder) => new Watcher(page, recorder).attach(),
          keeper,
        );
      });
      settingsOf.set(context, options.settle);
      await use(context);
      await recording?.stop();
      const hasFailed = testInfo.status !== testInfo.expectedStatus && testInfo.status !== "skipped";
      if (keeper.shelf && hasFailed) await attachCause(keeper.shelf, testInfo).catch(complain);
    },
  };
}

async function attachCause(shelf: Shelf, testInfo: TestInfo): Promise<void> {
  for (const [index, session] of shelf.paths.entries()) {
    const name = index === 0 ? "stillframe.zip" : `stillframe-page-${index + 1}.zip`;
    await runProgram("convert", session, testInfo.outputPath(name));
    await testInfo.attach(name, { path: testInfo.outputPath(name), contentType: "application/zip" });
  }
  const paths = [...shelf.lastPassing(), ...shelf.paths].map(fromWorkingFolder);
  const { sessions } = JSON.parse(await runProgram("check", "--json", "--", ...paths)) as {
    sessions: { failure: Failure | null }[];
  };
  const failures = sessions.flatMap(({ failure }) => failure ?? []);
  const [failure] = [...failures.filter(({ explained }) => explained), ...failures];
  if (!failure) return;
  const { summary, fix, prove, open } = failure;
  const parts = [
    summary,
    fix && `Fix: ${fix.note}\n${fix.code}`,
    prove && `Prove it: ${prove}`,
    `See it: ${open}`,
  ];
  await testInfo.attach("why it failed", {
    body: parts.filter(Boolean).join("\n\n"),
    contentType: "text/plain",
  });
}
