// The Cache panel.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { typeErrors } from "../support/snippets.ts";
import { corpus } from "../support/stillframe.ts";
import { boxOf, expect, test, writeSession } from "./support.ts";

test.use({ viewport: { width: 1600, height: 1000 } });

test("dragging a threshold turns a risky hit into a miss", async ({ page, inspector, openSample }) => {
  await openSample();
  for (const verdict of [/\dhit/, /risky hit/, /miss/])
    await expect(inspector.steps.filter({ hasText: verdict }).first()).toBeVisible();
  const lookup = inspector.steps.filter({ hasText: "the save button" });
  await lookup.click();
  await expect(inspector.panel.locator(".callout.bad")).toBeVisible();
  await expect(inspector.panel.locator(".crops canvas")).toHaveCount(2);
  await expect(inspector.fact("Risky hits")).toHaveText("1");
  await expect(inspector.panel).toContainText("Suggested thresholds");

  await inspector.dragBy(page.locator(".handle.y"), 0, -70);
  await expect(lookup).toContainText(/risky hit\s*→\s*miss/);
  await expect(inspector.fact("Risky hits")).toHaveText("0");
  const snippets = await inspector.panel.locator("pre").allTextContents();
  expect(snippets.join()).toContain("const clientCache");
  expect(typeErrors(snippets)).toBe("");

  await inspector.button("Scores").click();
  await expect(inspector.caption).toContainText("How well the cached element matches");
  await expect(page.locator(".screen canvas")).toHaveCount(2);
});

test("two screenshots and a box make a lookup, and a test file gives its key", async ({
  inspector,
  openSample,
}, info) => {
  await openSample();
  await inspector.button("Cache").click();
  await inspector.open(
    join(corpus, "cache/identical.cached.png"),
    join(corpus, "cache/moved-8px.current.png"),
  );
  await expect(inspector.fact("Screen diff")).toHaveText("0.063 % of 5 %");
  await inspector.button("Draw a box").click();
  await expect(inspector.page.locator(".viewport")).toHaveCount(1);
  await inspector.drag(await inspector.at({ x: 372, y: 602 }), await inspector.at({ x: 450, y: 628 }));
  await expect(inspector.fact("Best score")).toHaveText("1.000");
  await expect(inspector.fact("In place")).not.toHaveText("1.000");

  const source = "it('saves', () => {});\n";
  writeFileSync(info.outputPath("save.test.mjs"), source);
  await inspector.open(info.outputPath("save.test.mjs"));
  await expect(inspector.panel).toContainText(createHash("sha256").update(source).digest("hex").slice(0, 16));
});

test("the plot holds still under a drag, and keys move and undo its thresholds", async ({
  page,
  inspector,
  openSample,
}) => {
  await openSample();
  await inspector.button("Tune").click();
  await page.getByRole("slider", { name: "Capture latency" }).fill("200");
  const lookup = inspector.steps.filter({ hasText: "the save button" });
  await lookup.click();
  await expect(inspector.panel.locator(".crops canvas")).toHaveCount(2);
  const [line, plot] = [await boxOf(page.locator(".handle.y")), await boxOf(page.locator(".plot"))];
  await page.mouse.move(line.x + 30, line.y + line.height / 2);
  await page.mouse.down();
  await page.mouse.move(line.x + 30, line.y - 65, { steps: 4 });
  await expect(lookup).toContainText(/→\s*miss/);
  expect(await page.locator(".plot").boundingBox()).toEqual(plot);
  await page.mouse.up();

  await page.keyboard.press("Control+z");
  await expect(lookup).not.toContainText("miss");
  await expect(page).toHaveURL(/latencyMs/);
  const slider = page.getByRole("slider", { name: "Screen threshold" });
  for (const value of [
    "4.5",
    "4",
    "3.5",
    "3.2",
    "2.8",
    "2.5",
    "2.2",
    "2",
    "1.8",
    "1.6",
    "1.4",
    "1.3",
    "1.1",
    "1",
  ]) {
    await slider.press("ArrowLeft");
    await expect(slider).toHaveAttribute("aria-valuetext", `${value} %`);
  }
});

test("a call with a threshold of its own gets the dragged one, and a box goes to the picture under it", async ({
  page,
  inspector,
  launch,
}, info) => {
  const images = {
    "cached.png": readFileSync(join(corpus, "cache/identical.cached.png")),
    "moved.png": readFileSync(join(corpus, "cache/moved-8px.current.png")),
  };
  const [earlier, later] = Object.keys(images).map((image, day) => {
    const find = { type: "lookup", command: "find", boxes: [{ x: 349, y: 592, width: 120, height: 45 }] };
    const lines = [
      {
        type: "session",
        version: 2,
        name: "shop",
        resolution: [1366, 768],
        options: { cacheKey: "k" },
        startedAt: `2027-01-0${day + 1}T00:00:00Z`,
      },
      { type: "frame", t: 0, image },
      {
        ...find,
        t: 100,
        description: "Save",
        options: { cache: { thresholds: { screen: 0.2, element: 0.5 } } },
      },
      { ...find, t: 200, description: "Send" },
      { type: "end", t: 300, passed: true },
    ];
    return writeSession(info.outputPath(`day-${day}`), lines, images);
  });
  await launch(earlier, later, "--lookup", "1");
  await page.getByRole("slider", { name: "Screen threshold" }).fill("0.6");
  const code = inspector.panel.locator(".section", { hasText: "Drag either line" }).locator("pre");
  const expected = [/find: { screen: 0.01, element: 0.8 }/, /"Save".*screen: 0.01, element: 0.5/s];
  await expect(code).toHaveText(expected);
  await inspector.steps.last().click();
  await expect(inspector.selectedStep).toContainText("Send");
  await expect(code).toHaveText(expected);

  await inspector.button("Side by side").click();
  await expect(page.locator(".screen")).toHaveCount(2);
  await inspector.button("Cache an element").click();
  const { x, y, width } = await boxOf(page.locator(".screen").first());
  const at = (across: number, down: number) =>
    [x + (across * width) / 1366, y + (down * width) / 1366] as const;
  await page.mouse.move(...at(345, 588));
  await page.mouse.down();
  await page.mouse.move(...at(475, 642), { steps: 3 });
  await expect(page.locator(".screen").first()).toContainText(/1\d\d × \d\d px/);
  await page.mouse.up();
  await expect(inspector.panel).toContainText(/cached in day-0.*Your box is 1\d\d × \d\d px/);
  await expect(inspector.fact("In place")).not.toHaveText("1.000");
});
