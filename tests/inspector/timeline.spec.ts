// The tracks under the pointer and the keyboard, and the page's layout.

import { boxOf, expect, test, wait, writeClicks } from "./support.ts";

test("a poll's dot gives the poll's own values on every track, and is picked there", async ({
  page,
  inspector,
  launch,
}) => {
  await launch(wait("big-spinner"));
  await inspector.panel.getByRole("group", { name: "Polls" }).getByText("3").click();
  await expect(inspector.reading("Waits")).toHaveText("poll 3");
  const z = /z = (-?[\d.]+)/.exec(await inspector.panel.locator(".checks").innerText())![1];
  await expect(inspector.reading("Diff z-score")).toHaveText(z.replace("-", "−"));
  await expect(page.getByRole("slider", { name: "Playhead" })).toHaveAttribute(
    "aria-valuetext",
    /poll 3.*Its z-score/,
  );

  const { x } = await boxOf(page.locator(".playhead"));
  const [up, down] = await Promise.all(
    ["2", "−2"].map((it) => boxOf(page.locator(".tick").getByText(it, { exact: true }).first())),
  );
  const y = up.y + ((down.y - up.y) * (2 - Number(z))) / 4;
  await page.keyboard.press("Home");
  await page.mouse.move(x, y);
  await expect(page.locator(".hover-values")).toContainText(
    new RegExp(`poll 3.*Its z-score${z.replace("-", "−")}`),
  );
  await page.mouse.click(x, y);
  await expect(page.locator(".corner")).toHaveText(["Poll 2", "Poll 3"]);
});

test("a click beside the threshold's line moves the playhead, and so does a drag along it", async ({
  page,
  inspector,
  launch,
}) => {
  await launch(wait("hover-tooltip"));
  await expect(inspector.steps).toContainText(["ok"]);
  const { x, y, width } = await boxOf(page.locator(".threshold-line"));
  await page.mouse.click(x + width * 0.75, y + 2);
  await expect(inspector.clock).toHaveText(/^0:06\./);
  await inspector.drag([x + width * 0.75, y + 2], [x + width * 0.9, y]);
  await expect(inspector.clock).toHaveText(/^0:07\./);
  await expect(page.locator(".threshold-line")).toHaveText("0.1 %");
});

test("a selected poll follows the settings, and is let go of when there are fewer", async ({
  page,
  inspector,
  launch,
}) => {
  await launch(wait("no-change"));
  await inspector.panel.getByRole("group", { name: "Polls" }).getByText("5", { exact: true }).click();
  await inspector.button("Tune").click();
  await page.getByRole("slider", { name: "Poll interval" }).fill("1000");
  await expect(inspector.clock).toHaveText("0:06.000");
  await expect(page.locator(".corner")).toHaveText(["Poll 4", "Poll 5"]);
  await page.getByRole("slider", { name: "Timeout", exact: true }).fill("1500");
  await expect(inspector.clock).toHaveText("0:04.000");
  await expect(page.locator(".viewports")).not.toContainText("Poll");
  await expect(page).not.toHaveURL(/poll=/);
});

test("the what-if polls of a step that did not wait can be picked", async ({
  page,
  inspector,
  launch,
}, info) => {
  await launch(writeClicks(info.outputPath("clicks"), 3));
  await expect(inspector.panel).toContainText("If it had waited");
  await inspector.panel.getByRole("group", { name: "Polls" }).getByText("2").click();
  await expect(page.locator(".corner")).toHaveText(["Poll 1", "Poll 2"]);
  await expect(inspector.caption).toContainText("100 % differs");
});

test("a what-if in which the app is faster is drawn on one clock", async ({
  page,
  inspector,
  openSample,
}) => {
  await openSample();
  const ms = async (fact: string) => Number((await inspector.fact(fact).innerText()).replace(/.*–|\D/g, ""));
  const ready = await ms("Ready");
  await page
    .locator(".fragility")
    .getByRole("button", { name: /^ok, at 100 ms .* −1600 ms/ })
    .click();
  await expect.poll(() => ms("Ready")).toBe(ready - 1600);
  expect(await ms("Ended")).toBeGreaterThan(ready - 1600);
  await inspector.button("Diff").click();
  await page.getByLabel("Compare with").selectOption("When ready");
  await expect(inspector.caption).toContainText("0 px differ");
  await page.getByLabel("Compare with").selectOption("Before the action");
  await expect(inspector.caption).toContainText(/^[1-9][\d,]+ px differ/);
});

test("no step can be marked inside a recorded wait", async ({ page, inspector, openSample }) => {
  await openSample();
  const count = await inspector.steps.count();
  await page.keyboard.press(",");
  await page.keyboard.press("m");
  await expect(inspector.alert).toContainText("The test was waiting after “click Spinner”");
  await page.keyboard.press("End");
  await page.keyboard.press("m");
  await expect(inspector.steps).toHaveCount(count + 1);
  await inspector.button("Remove").click();
  await expect(inspector.steps).toHaveCount(count);
});

test("keys work after a click on a control, and tools end with their panel or step", async ({
  page,
  inspector,
  openSample,
}) => {
  await openSample();
  await expect(page.locator(".fragility button[tabindex='0']")).toHaveCount(1);
  await page.locator(".fragility button[tabindex='0']").press("ArrowDown");
  await expect(page.locator(":focus")).toHaveAccessibleName(/at 50 ms a screenshot and a response 0 ms/);

  await inspector.steps.filter({ hasText: "Fade" }).click();
  await page.keyboard.press("Space");
  await expect(inspector.button("Pause (Space)")).toBeVisible();
  await page.getByLabel("Speed").dispatchEvent("pointerdown", { bubbles: true });
  await page.getByLabel("Speed").press("Space");
  await expect(inspector.button("Play (Space)")).toBeVisible();
  await page.getByLabel("Speed").press("t");
  await inspector.button("Draw a region").click();
  await expect(page.locator(".viewport.draw")).toHaveCount(1);
  await page.keyboard.press("y");
  await expect(page.locator(".viewport.draw")).toHaveCount(0);

  await page.keyboard.down("Shift");
  await inspector.drag(await inspector.onTrack("Diff", 0.3, 0.2), await inspector.onTrack("Diff", 0.6, 0.2));
  await page.keyboard.up("Shift");
  await expect(page.locator(".range")).toHaveCount(1);
  await page.keyboard.press("ArrowDown");
  await expect(page.locator(".range")).toHaveCount(0);
});

test("the side panel is as tall as the window, and keeps the width that it is given", async ({
  page,
  inspector,
  openSample,
}) => {
  await page.setViewportSize({ width: 1440, height: 900 });
  await openSample();
  await inspector.button("Find a fix").click();
  await inspector.panel.getByRole("button", { name: /^Best:/ }).waitFor();
  await expect(page.getByRole("slider", { name: "Poll interval" })).toBeInViewport({ ratio: 1 });
  const { width } = await boxOf(inspector.panel);
  await inspector.dragBy(page.getByRole("separator", { name: "Resize the panel" }), -100, 0);
  await page.keyboard.press("ArrowLeft");
  await page.reload();
  expect((await boxOf(inspector.panel)).width).toBeCloseTo(width + 124, -1);
});

test("nothing overlaps or leaves the window from 820 px up @firefox", async ({
  page,
  inspector,
  openSample,
}) => {
  await openSample();
  const misplaced = () =>
    page.evaluate(() => {
      const rows = document.querySelectorAll(".app, .header, .bar, .caption, .row, .facts, .section, .tabs");
      const overflowing = [...rows].filter(
        (row) => !row.matches(".clip") && row.scrollWidth > row.clientWidth + 1,
      );
      const isTooWide = document.documentElement.scrollWidth > innerWidth;
      return overflowing
        .map((row) => `${row.className}: ${row.textContent!.slice(0, 60)}`)
        .concat(isTooWide ? "page" : []);
    });
  for (const width of [820, 1100]) {
    await page.setViewportSize({ width, height: 700 });
    await inspector.steps.filter({ hasText: "Spinner" }).click();
    for (const name of ["Side by side", "Why", "Tune", "Runs", "Cache", "Suite", "Suite"]) {
      await inspector.button(name).click();
      if (name === "Cache") await inspector.steps.filter({ hasText: "the save button" }).click();
      await expect(page.getByRole("progressbar")).toBeHidden();
      await expect.poll(misplaced, { message: `${name} at ${width} px` }).toEqual([]);
    }
  }
});
