// The Cache panel.

import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { typeErrors } from "../support/snippets.ts";
import { corpus } from "../support/stillframe.ts";
import { expect, test } from "./support.ts";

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
