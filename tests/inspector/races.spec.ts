// A real Playwright trace of a lost race, as its user sees it.

import { spawnSync } from "node:child_process";
import { startDepot } from "../support/depot.ts";
import { stillframeJson } from "../support/sessions.ts";
import { program } from "../support/stillframe.ts";
import { expect, test } from "./support.ts";

test("a Playwright run opens on its race and its fix, with no word of a wait rule", async ({
  browser,
  inspector,
  launch,
  page,
}, info) => {
  const depot = await startDepot();
  depot.isSlow = true;
  const [context, path] = [await browser.newContext(), info.outputPath("trace.zip")];
  await context.tracing.start({ screenshots: true, snapshots: true });
  const traced = await context.newPage();
  await traced.goto(depot.origin);
  await traced.getByRole("button", { name: "Report" }).click();
  await traced.waitForTimeout(600);
  await traced.getByRole("button", { name: "Open" }).click();
  await traced
    .getByText("Filed")
    .waitFor({ timeout: 900 })
    .catch(() => {});
  await context.tracing.stop({ path });
  await context.close();
  depot.close();

  await launch(path);
  await expect(inspector.panel).toContainText(/Why the run failed.*GET \/api\/report/);
  await expect(inspector.selectedStep).toContainText("Report");
  const foreign = /testdriver|what-if|redraw|\bmiss\b/i;
  await expect(page.locator("body")).not.toContainText(foreign);
  await inspector.button("Show the fix").click();
  const { code } = stillframeJson("tune", path) as { code: { code: string }[] };
  await expect(inspector.panel.locator("#code pre")).toHaveText(code.map((snippet) => snippet.code));
  await expect(inspector.panel).toContainText("waitForResponse");
  await expect(page.locator("body")).not.toContainText(foreign);

  for (const command of ["check", "tune", "replay"])
    expect(spawnSync(program, [command, path], { encoding: "utf8" }).stdout).not.toMatch(foreign);
  expect(spawnSync(program, ["tune", path, "--all"], { encoding: "utf8" }).stdout).toContain("testdriver");
});
