import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { corpus, program } from "../support/stillframe.ts";

const label = `<img src=x onerror="document.title='ran'">`;

test("the HTML report works from a file, and labels stay text", async ({ page }, info) => {
  for (const run of ["run-1", "run-2"]) {
    cpSync(join(corpus, "waits/static-skeleton"), info.outputPath(run), { recursive: true });
    const lines = info.outputPath(run, "session.jsonl");
    writeFileSync(lines, readFileSync(lines, "utf8").replace('"Customers link"', JSON.stringify(label)));
  }
  const args = ["check", "run-1", "run-2", join(corpus, "waits/checkbox-tick"), "--html", "report.html"];
  expect(spawnSync(program, [...args, "--max-early", "0"], { cwd: info.outputDir }).status).toBe(1);

  const address = pathToFileURL(info.outputPath("report.html")).href;
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(address);
  await expect(page).toHaveTitle("Stillframe check failed");
  await page.getByRole("link", { name: `click ${label}` }).click();

  const finding = page.locator("article:target");
  await expect(finding).toContainText("2 of 2 early");
  await expect(finding).toContainText("before the screen was ready");
  await expect(finding.locator("code:visible")).toHaveText("stillframe ./run-1 --step 1");
  await finding.getByText("1 more run").click();
  const widths = await finding
    .locator("img:visible")
    .evaluateAll((all) => all.map((it) => (it as HTMLImageElement).naturalWidth));
  expect(widths).toEqual(Array(6).fill(640));
  expect(requests.filter((url) => !url.startsWith("data:"))).toEqual([address]);

  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
  }
});
