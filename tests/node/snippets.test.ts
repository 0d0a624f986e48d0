// The code that `stillframe tune` tells users to paste.

import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { stillframeJson } from "../support/sessions.ts";
import { runPasted, typeErrors } from "../support/snippets.ts";
import { corpus, startStillframe } from "../support/stillframe.ts";
import { StandInClient } from "../support/testdriver.ts";

let snippets;

/** The codes for a session of the corpus, with its header changed and lines added. */
function codesFor(name, header = {}, ...added) {
  const folder = mkdtempSync(join(tmpdir(), "stillframe-snippets-"));
  cpSync(join(corpus, "waits", name), folder, { recursive: true });
  const file = join(folder, "session.jsonl");
  const [first, ...rest] = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  writeFileSync(
    file,
    [{ ...first, ...header }, ...rest, ...added].map((it) => JSON.stringify(it)).join("\n"),
  );
  const { code } = stillframeJson("tune", folder);
  rmSync(folder, { recursive: true });
  return code.map(({ code }) => code);
}

beforeAll(() => {
  const missing = (command) => [
    { type: "lookup", t: 3100, command, description: "a row", passed: false },
    { type: "end", t: 9000, passed: false },
  ];
  snippets = [
    ...["static-skeleton", "checkbox-tick", "hover-tooltip"].flatMap((name) => codesFor(name)),
    ...["find", "assert"].flatMap((command) => codesFor("static-skeleton", {}, ...missing(command))),
    ...codesFor("staged-load", { producer: "stillframe/playwright" }),
  ];
});

test("every kind fits the SDK's types", () => {
  for (const kind of [
    ".found()",
    ".waitForImage(",
    ".wait(",
    "const noRedraw",
    "settle(testdriver",
    "settle(page",
  ])
    expect(snippets.join()).toContain(kind);
  expect(typeErrors(snippets)).toBe("");
  expect(typeErrors(['await testdriver.type("a", { redraw: false });'])).toContain("'redraw' does not exist");
});

test("the wait for an element fails the test where the element does not show", async () => {
  const stillframe = await startStillframe(["sandbox"]);
  onTestFinished(stillframe.stop);
  const testdriver = await new StandInClient().connect(stillframe.sandbox);
  const code = snippets.find((code) => code.includes(".found()"));
  const waitFor = (element) => runPasted(code.replace('"a row"', JSON.stringify(element)), { testdriver });
  await waitFor("the save button");
  await expect(waitFor("a flying pig")).rejects.toThrow("did not show");
  await testdriver.disconnect();
});
