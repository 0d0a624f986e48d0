// Moving about in a recording, and tuning its waits.

import { join } from "node:path";
import { stillframeJson } from "../support/sessions.ts";
import { root } from "../support/stillframe.ts";
import { boxOf, expect, flat, test, wait, writeSession } from "./support.ts";

test("from an early wait, through its cause and a tuned setting, to a good verdict and its code", async ({
  page,
  inspector,
  launch,
}) => {
  await launch(wait("static-skeleton"));
  await expect(inspector.steps).toContainText([/early\s*by 700 ms/]);
  await expect(inspector.panel).toContainText(/request/);
  await expect(page.locator(".box.guilty")).toBeVisible();

  await inspector.button("Find a fix").click();
  await inspector.panel.getByRole("button", { name: /^Best:/ }).click();
  await expect(inspector.steps).toContainText([/early\s*→\s*ok/]);
  await expect(inspector.fact("Early")).toHaveText("1 → 0");
  await expect(inspector.panel.locator("#code")).toContainText('from "stillframe/testdriver"');
  await expect(inspector.panel.locator("#code")).toContainText("await settle(");

  await expect(page).toHaveURL(/settings=/);
  await page.reload();
  await expect(inspector.steps).toContainText([/early\s*→\s*ok/]);
  await inspector.button("Reset").click();
  await expect(inspector.fact("Early")).toHaveText("1");
  await inspector.button("Undo").click();
  await expect(inspector.fact("Early")).toHaveText("1 → 0");
});

test("the threshold line, a slider and an ignore region each re-run the wait", async ({
  page,
  inspector,
  launch,
}) => {
  await launch(wait("hover-tooltip"));
  await expect(inspector.steps).toContainText(["ok"]);
  await inspector.dragBy(page.locator(".threshold-line"), 0, -22);
  await expect(inspector.steps).toContainText([/ok\s*→\s*no-change/]);
  await page.keyboard.press("Control+z");
  await expect(page.locator(".threshold-line")).toHaveText("0.1 %");

  await inspector.button("Tune").click();
  await page.getByRole("slider", { name: "Capture latency" }).fill("200");
  await expect(inspector.steps).toContainText(["1,600 ms"]);
  await inspector.button("Reset").click();

  await inspector.button("Draw a region").click();
  await expect(inspector.caption).toContainText("Drag over");
  await inspector.drag(await inspector.at({ x: 700, y: 5 }), await inspector.at({ x: 1360, y: 300 }));
  await expect(inspector.steps).toContainText(["no-change"]);
  await inspector.dragBy(page.locator(".box.ignored"), 0, 180);
  await expect(inspector.steps).not.toContainText(["no-change"]);
});

test("settings in the address that do nothing are named", async ({ page, inspector, launch }) => {
  const { origin } = await launch(wait("static-skeleton"));
  await expect(inspector.steps).toContainText(["early"]);
  const open = (settings: object) =>
    page.goto(`${origin}/#settings=${encodeURIComponent(JSON.stringify(settings))}`);
  await open({ steps: [{ step: "gone.test.js:4", quietMs: 1 }] });
  await expect(page.getByText(/"gone.test.js:4" match no step/)).toBeVisible();
  await open({ steady: { quiet: 1 } });
  await expect(inspector.alert).toContainText("unknown field `quiet`");
});

test("an address that is entered just as the page writes its own is still followed", async ({
  page,
  inspector,
  launch,
}) => {
  await launch(wait("static-skeleton"));
  await expect(inspector.steps).toContainText(["early"]);
  await page.evaluate(() => {
    const own = location.href;
    location.hash = "view=slider";
    history.replaceState(null, "", own);
  });
  await expect(page.locator(".divider")).toBeVisible();
});

test("the Tune panel exports what the tune command does", async ({ inspector, launch }) => {
  await launch(wait("staged-load"));
  await inspector.button("Find a fix").click();
  await inspector.panel.getByRole("button", { name: /^Best:/ }).click();
  const { code } = stillframeJson("tune", wait("staged-load")) as { code: { code: string }[] };
  await expect(inspector.panel.locator("#code pre")).toHaveText(code.map((snippet) => snippet.code));
});

test("the Tune panel's code is for all open runs, with a crop of what came late", async ({
  inspector,
  openSample,
}) => {
  await openSample();
  await inspector.button("Find a fix").click();
  await inspector.panel.getByRole("button", { name: /^Best:/ }).click();
  const { code } = stillframeJson("tune", join(root, "www/sample")) as { code: { code: string }[] };
  await expect(inspector.panel.locator("#code pre")).toHaveText(code.map((snippet) => snippet.code));
  expect(code.map((snippet) => snippet.code).join()).not.toContain("Slow slide");
  const crop = inspector.panel.getByAltText("What came late");
  await expect
    .poll(() => crop.evaluate((image: HTMLImageElement) => image.naturalWidth))
    .toBeGreaterThan(300);
});

test("a cell of the fragility map becomes the what-if", async ({ inspector, launch }) => {
  await launch(wait("static-skeleton"));
  await inspector.panel.locator(".fragility").getByRole("button", { name: /^ok/ }).first().click();
  await expect(inspector.steps).toContainText([/early\s*→\s*ok/]);
});

test("keys step by poll and frame, and the address keeps the place", async ({ page, inspector, launch }) => {
  await launch(wait("big-spinner"));
  await expect(inspector.steps).toContainText(["early"]);
  await page.keyboard.press("Home");
  await page.keyboard.press(".");
  await page.keyboard.press(".");
  await expect(inspector.clock).toHaveText("0:02.500");
  await expect(page.locator(".corner")).toHaveText(["Poll 1", "Poll 2"]);
  await expect(inspector.caption).toContainText("as the poll measured it · 1366x768");
  const share = /([\d.]+) % differs/.exec(await inspector.caption.innerText())![1];
  await expect(inspector.panel).toContainText(`${share} % differs from the last poll`);
  await inspector.button("Shrunk").click();
  await expect(inspector.caption).toContainText("341x192");

  await page.keyboard.press("3");
  await expect(page).toHaveURL(/step=1&poll=2&view=slider/);
  await page.reload();
  await expect(page.locator(".divider")).toBeVisible();
  await expect(inspector.panel).toContainText("Poll 2 of");
  await page.keyboard.press("ArrowRight");
  await expect(inspector.clock).toHaveText("0:02.550");

  await page.keyboard.press("5");
  await expect(inspector.caption).toContainText(/Where \d+ frames changed/);
  await page.keyboard.press("]");
  await page.keyboard.press("]");
  await page.keyboard.press("Space");
  await expect(inspector.clock).toHaveText("0:08.500");
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Previous or next poll");
});

test("the timeline shows values under the pointer and zooms, and the screen zooms to pixels", async ({
  page,
  inspector,
  launch,
}) => {
  await launch(wait("staged-load"));
  await expect(inspector.steps).toContainText(["early"]);
  const tracks = await boxOf(page.locator("#tracks"));
  const time = async () => (await page.locator(".hover-values dd").first().innerText()).replace("0:", "");
  await page.mouse.move(tracks.x + tracks.width * 0.27, tracks.y + tracks.height * 0.9);
  await expect(page.locator(".hover-values")).toContainText(/Its diff[\d.]+ %Its z-score.*Trafficnone/);
  await page.mouse.wheel(0, -500);
  await page.mouse.move(tracks.x + tracks.width - 8, tracks.y + tracks.height * 0.9);
  await expect.poll(async () => Number(await time())).toBeLessThan(4.5);

  for (let times = 0; times < 5; times++) await inspector.button("Zoom the screen in").click();
  await expect(page.locator(".screen canvas").first()).toHaveCSS("image-rendering", "pixelated");
  expect((await page.locator(".screen").boundingBox())!.width).toBeGreaterThanOrEqual(1366 * 8);
});

test("the sample opens on the step that failed, and its runs are ranked and compared", async ({
  page,
  inspector,
  openSample,
}) => {
  await openSample();
  await expect(inspector.selectedStep).toContainText("Spinner");
  await expect(inspector.panel).toContainText(/Why the run failed.*The wait after click Spinner ended/);
  await inspector.button("Runs").click();
  await expect(inspector.panel).toContainText(/early in \d of 2/);
  await page.getByLabel("Run to compare with").selectOption({ index: 1 });
  await expect(inspector.panel.locator(".parting")).toContainText("click Spinner");
});

test("a long analysis can be cancelled and resumed", async ({ page, inspector, launch }, info) => {
  const frames = Array.from({ length: 3000 }, (_, index) => ({
    type: "frame",
    t: index * 50,
    image: `${index}.png`,
  }));
  const images = [flat(20, 1280, 720), flat(200, 1280, 720)];
  const header = { type: "session", version: 1, name: "long", os: "linux", resolution: [1280, 720] };
  const files = Object.fromEntries(frames.map(({ image }, index) => [image, images[index % 2]]));
  await launch(writeSession(info.outputPath("long"), [header, ...frames], files));
  await expect(inspector.caption).toContainText("of 3,000");
  await inspector.button("Cancel").click();
  await expect(page.getByRole("progressbar")).toBeHidden();
  await inspector.button("Resume the analysis").click();
  await expect(page.getByRole("progressbar")).toBeVisible();
});
