// The address, reloads, other tabs and the Back button.

import { copyFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { stillframeJson } from "../support/sessions.ts";
import { root } from "../support/stillframe.ts";
import { Inspector, expect, test, wait, writeClicks } from "./support.ts";

async function inNewTab(page: Page): Promise<Inspector> {
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  return new Inspector(tab);
}

test("a copied address leads a fresh tab to the same place, in a served or a dropped recording @firefox", async ({
  page,
  inspector,
  launch,
}, info) => {
  const program = await launch(writeClicks(info.outputPath("served"), 3));
  await inspector.steps.nth(2).click();
  await inspector.button("Slider").click();
  await expect(page).toHaveURL(/run=served&step=3&view=slider/);
  expect(page.url()).not.toContain(program.token);
  const second = await inNewTab(page);
  await expect(second.selectedStep).toContainText("Row 3");
  await expect(second.page.locator(".divider")).toBeVisible();
  await second.page.close();

  stillframeJson("convert", writeClicks(info.outputPath("five"), 5), info.outputPath("dropped.zip"));
  await inspector.open(info.outputPath("dropped.zip"));
  await inspector.steps.nth(3).click();
  await expect(page).toHaveURL(/run=dropped.zip&step=4/);
  const third = await inNewTab(page);
  await expect(third.selectedStep).toContainText("Row 4");
  await expect(third.steps).toHaveCount(5);
  await expect(third.page.getByRole("alert")).toHaveCount(0);
});

test("a run or a step that is not there is named, and the place waits for its run", async ({
  page,
  inspector,
  launch,
}, info) => {
  const { origin } = await launch(wait("static-skeleton"), "--step", "99");
  await expect(inspector.alert).toContainText("There is no step 99. This run has 1 step.");
  await expect(inspector.selectedStep).toContainText("early");

  await page.goto(`${origin}/#run=mine.zip&step=5`);
  await expect(inspector.alert).toContainText("“mine.zip”, which is not open here");
  copyFileSync(join(root, "www/sample/today.zip"), info.outputPath("mine.zip"));
  await inspector.open(info.outputPath("mine.zip"));
  await expect(inspector.selectedStep).toContainText("Skeleton");
});

test("a reload leaves all as it was", async ({ page, inspector, openSample }) => {
  await openSample();
  const shown = () =>
    page.evaluate(() => {
      const all = (selector: string) => [...document.querySelectorAll(selector)];
      return {
        pressed: all("[aria-pressed=true], [aria-current=true]").map((it) => it.textContent),
        lists: all("option:checked").map((it) => it.textContent),
        sliders: all("[type=range]").map((it) => it.ariaValueText),
        words: all(".clock, .caption, .corner").map((it) => it.textContent),
        styles: all(".range, .playhead, .screen").map((it) => it.getAttribute("style")),
      };
    });
  const survives = async (address: RegExp) => {
    await expect(page).toHaveURL(address);
    await expect(page.getByRole("progressbar")).toBeHidden();
    const before = await shown();
    await page.reload();
    await expect.poll(shown).toEqual(before);
  };

  await inspector.button("Side by side").click();
  await page.getByLabel("Compare with").selectOption("When ready");
  await inspector.button("Shrunk").click();
  await inspector.button("Zoom the screen in").click();
  await page.getByLabel("Speed").selectOption("2×");
  await page.keyboard.press("Home");
  await expect(inspector.caption).toContainText("341x192");
  await survives(/t=0&.*speed=2/);

  await page.keyboard.down("Shift");
  await inspector.drag(await inspector.onTrack("Diff", 0.3, 0.2), await inspector.onTrack("Diff", 0.8, 0.2));
  await page.keyboard.up("Shift");
  await inspector.button("Cache").click();
  await page.getByRole("slider", { name: "Element threshold" }).fill("0.9");
  await expect(inspector.caption).toContainText(/Where \d+ frames changed/);
  await survives(/range=.*element=0.9/);

  await inspector.button("Runs").click();
  await page.getByLabel("Run to compare with").selectOption({ index: 1 });
  await expect(page.locator(".corner")).toHaveCount(2);
  await survives(/compare=yesterday/);
});

test("Back and Forward go by panel and by session", async ({ page, inspector, openSample }) => {
  await openSample();
  await inspector.steps.filter({ hasText: "Fade" }).click();
  await inspector.button("Tune").click();
  await inspector.sessions.selectOption({ index: 1 });
  await expect(page.getByRole("banner")).toContainText("test passed");
  await page.goBack();
  await expect(page.getByRole("banner")).toContainText("test failed");
  await expect(inspector.button("Tune")).toHaveAttribute("aria-pressed", "true");
  await page.goBack();
  await expect(inspector.button("Why")).toHaveAttribute("aria-pressed", "true");
  await expect(inspector.selectedStep).toContainText("Fade");
  await page.goForward();
  await page.goForward();
  await expect(page.getByRole("banner")).toContainText("test passed");
  await expect(inspector.steps.filter({ hasText: "Fade" })).toContainText("ok");
});

test("a short session has its steps after a long one was scrolled", async ({
  page,
  inspector,
  launch,
}, info) => {
  await launch(
    writeClicks(info.outputPath("long"), 120),
    writeClicks(info.outputPath("short"), 3),
    "--step",
    "118",
  );
  await expect(inspector.selectedStep).toContainText("Row 118");
  await page.locator("#step-list").evaluate((list) => list.scrollTo(0, 4000));
  await expect(inspector.steps.first()).toContainText("Row 80");
  await inspector.sessions.selectOption("3 clicks");
  await expect(inspector.steps).toHaveText([/Row 1/, /Row 2/, /Row 3/]);
});
