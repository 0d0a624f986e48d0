// A real Playwright suite with a flaky test, from the suite's page to the guilty request.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { chromiumOptions } from "../support/browsers.ts";
import { startDepot } from "../support/depot.ts";
import { installProject, runTool } from "../support/project.ts";
import { expect, test, wait } from "./support.ts";

const SOURCE = `import { expect, test } from "@playwright/test";

test("counts the orders", async ({ page }, { retry }) => {
  await page.route("**/api/orders", (route) => setTimeout(() => route.continue().catch(() => {}), retry ? 0 : 2500));
  await page.goto("/");
  await page.locator("body").getByRole("button", { name: "Load", exact: true }).click();
  await page.waitForTimeout(900);
  expect(await page.locator("li").count()).toBe(3);
  await page.getByRole("link", { name: "Stale" }).click();
});

test("opens a parcel", async ({ page }) => {
  await page.goto("/item/fresh");
  await expect(page.getByRole("heading")).toHaveText("fresh");
});
`;

let project: string;

test.beforeAll(async () => {
  const depot = await startDepot();
  project = installProject();
  const use = { baseURL: depot.origin, launchOptions: chromiumOptions, trace: "on" };
  const config = `export default ${JSON.stringify({ workers: 1, retries: 1, use })};`;
  const files = { "playwright.config.mjs": config, "depot.test.mjs": SOURCE };
  const { output } = await runTool(project, files, ["playwright", "test"]);
  depot.close();
  expect(output).toContain("1 flaky");
});

test.afterAll(() => rmSync(project, { recursive: true }));

test("several runs open on their tests, each with its cause, and one click leads to the moment @firefox", async ({
  page,
  inspector,
  launch,
}) => {
  await launch(join(project, "test-results"));
  const tests = page.getByRole("region", { name: "Tests" });
  await expect(tests.getByRole("listitem")).toHaveText([
    /^flaky.*counts the orders.*failed 1 of 2 runs.*sleep at depot.test.mjs:7 ended.*GET \/api\/orders/,
    /^passed.*opens a parcel1 run$/,
  ]);
  await expect(page.getByRole("columnheader")).toHaveText(["Step", "Run 1failed", "Run 2passedretry 1"]);
  const cells = page.getByRole("cell").getByRole("button", { name: /in run 1: (?!ok)/ });
  const names = await cells.evaluateAll((all) =>
    all.map((cell) => cell.getAttribute("aria-label")!.split(": ").at(-1)),
  );
  expect(names).toEqual(["cause", "too short", "too soon", "failed", "did not run"]);

  await inspector.button("Go to the moment").click();
  await expect(inspector.selectedStep).toContainText("button Load");
  await expect(inspector.panel).toContainText("Why the run failed");
  await expect(page.locator(".guilty-request")).toContainText("GET /api/orders");
  await expect(inspector.sessions.locator("option:checked")).toHaveText(
    /^Failed · run 1 · counts the orders/,
  );
  await expect(inspector.sessions).toContainText("Passed · retry 1 · run 2");

  await page.goBack();
  await page.getByRole("button", { name: /^count .* in run 2/ }).click();
  await expect(inspector.fact("Gave")).toHaveText("3");
});

test("reads, sleeps and requests are listed and drawn, and can be pointed at", async ({
  page,
  inspector,
  launch,
}) => {
  await launch(join(project, "test-results"));
  await inspector.button("Go to the moment").click();
  await expect(inspector.steps).toContainText([
    /goto/,
    /button Load/,
    /sleep.*too short/,
    /li.*too soon.*count/,
    /toBe.*failed/,
  ]);
  await expect(inspector.reading("Requests")).toHaveText(/\d request/);

  const guilty = (await page.locator(".guilty-request").boundingBox())!;
  const x = guilty.x + guilty.width / 3;
  await page.mouse.move(x, guilty.y + 6);
  await expect(page.locator(".hover-values")).toContainText("RequestGET /api/orders");
  await page.mouse.click(x, (await inspector.onTrack("Reads, sleeps", 0))[1]);
  await expect(inspector.selectedStep).toContainText("sleep");
  await expect(inspector.panel).toContainText("The page was not ready when this sleep ended");
});

test("a failing and a passing run play side by side, aligned at the step", async ({
  page,
  inspector,
  launch,
}) => {
  await launch(join(project, "test-results"));
  await inspector.button("Beside a passing run").click();
  await expect(page.locator(".corner")).toHaveText([/^Passed/, /^Failed/]);
  await expect(inspector.caption).toContainText(/ms after click body › button Load/);
  // The orders are listed under the buttons.
  const inkOfOrders = () =>
    page.locator(".screen .layer:first-child canvas").evaluateAll((screens: HTMLCanvasElement[]) =>
      screens.map((screen) => {
        const copy = new OffscreenCanvas(640, 360).getContext("2d")!;
        copy.drawImage(screen, 0, 0, 640, 360);
        return copy.getImageData(0, 128, 120, 60).data.some((level) => level < 150);
      }),
    );
  await expect.poll(inkOfOrders).toEqual([true, false]);
  await page.keyboard.press("Home");
  await expect(inspector.caption).toContainText("goto");
  await expect.poll(async () => new Set(await inkOfOrders()).size).toBe(1);
  await page.keyboard.press("Space");
  await expect(inspector.caption).toContainText("button Load");
});

test("the suite's page is accessible, and its grid is one Tab stop", async ({ page, launch }) => {
  await launch(join(project, "test-results"));
  await expect(page.locator(".matrix button[tabindex='0']")).toHaveCount(1);
  await page.locator(".matrix button[tabindex='0']").press("ArrowDown");
  await page.keyboard.press("ArrowRight");
  await expect(page.locator(":focus")).toHaveAccessibleName(/^click .* in run 2/);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
  }
});

test("runs that do not say how they ended are listed by their worst wait", async ({
  page,
  inspector,
  launch,
}) => {
  await launch(wait("no-change"), wait("staged-load"), wait("hover-tooltip"));
  const early = page.getByRole("listitem").filter({ hasText: "ended before the screen was ready" });
  await early.getByRole("button", { name: "Go to the moment" }).click();
  await expect(inspector.steps).toContainText([/Dashboard link.*early/]);
  await inspector.button("Runs").click();
  await expect(inspector.panel).toContainText("Worst steps of 3 runs");
  await expect(inspector.panel.locator(".choice").first()).toContainText("Dashboard link");
});
