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

beforeAll(() => {
  const folder = mkdtempSync(join(tmpdir(), "stillframe-snippets-"));
  cpSync(join(corpus, "waits/staged-load"), folder, { recursive: true });
  const lines = join(folder, "session.jsonl");
  const [header, ...rest] = readFileSync(lines, "utf8").split("\n");
  const ofPlaywright = JSON.stringify({ ...JSON.parse(header), producer: "stillframe/playwright" });
  writeFileSync(lines, [ofPlaywright, ...rest].join("\n"));
  const sessions = ["static-skeleton", "checkbox-tick", "hover-tooltip"].map((name) =>
    join(corpus, "waits", name),
  );
  snippets = [...sessions, folder].flatMap((session) =>
    stillframeJson("tune", session).code.map(({ code }) => code),
  );
  rmSync(folder, { recursive: true });
});

test("every kind fits the SDK's types", () => {
  for (const kind of [".found()", "const noRedraw", "settle(testdriver", "settle(page"])
    expect(snippets.join()).toContain(kind);
  expect(typeErrors(snippets)).toBe("");
  expect(typeErrors(['await testdriver.type("a", { redraw: false });'])).toContain("'redraw' does not exist");
});

test("the wait for an element fails the test where the element does not show", async () => {
  const stillframe = await startStillframe(["sandbox"]);
  onTestFinished(stillframe.stop);
  const testdriver = await new StandInClient().connect(stillframe.sandbox);
  const code = snippets.find((code) => code.includes(".found()"));
  const waitFor = (element) =>
    runPasted(code.replace(/"something that.*?"/, JSON.stringify(element)), { testdriver });
  await waitFor("the save button");
  await expect(waitFor("a flying pig")).rejects.toThrow("did not show");
  await testdriver.disconnect();
});
