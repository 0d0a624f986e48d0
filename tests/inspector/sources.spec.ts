// Each kind of recording, opened in the browser.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { sessionLines, stillframeJson } from "../support/sessions.ts";
import { compressedSize, site } from "../support/site.ts";
import { root } from "../support/stillframe.ts";
import { runSpinner, viewport } from "./spinner.ts";
import { type Inspector, expect, flat, test, wait, writeSession } from "./support.ts";

const readyMs = async (inspector: Inspector) =>
  Number((await inspector.fact("Ready").innerText()).replace(/.*–|\D/g, ""));

function recordVideo(demo: string, folder: string): { path: string; took: number } {
  const env = { ...process.env, PLAYWRIGHT_BROWSERS_PATH: folder };
  const args = ["--import", "tsx", join(import.meta.dirname, "spinner.ts"), demo];
  return JSON.parse(execFileSync(process.execPath, args, { env, encoding: "utf8" }));
}

test("a Playwright video offers its bursts as steps, and gives the page's own ready time", async ({
  inspector,
  openSample,
}, info) => {
  const sample = await openSample();
  const video = recordVideo(sample.demo, info.outputPath("video"));
  await inspector.open(video.path);
  await expect(inspector.panel).toContainText("What this recording cannot show");
  await expect(inspector.page.getByRole("progressbar")).toBeHidden();
  await inspector.button("Use as steps").click();
  await inspector.steps.last().click();
  await expect(inspector.panel).toContainText("spinner");
  expect(Math.abs((await readyMs(inspector)) - video.took)).toBeLessThan(250);

  await inspector.page.keyboard.press("Home");
  await inspector.button("Move to the playhead").click();
  await expect(inspector.steps.first()).toContainText("0:00");
});

test("a Playwright trace opens with a choice of page, and a Chrome trace with its click", async ({
  browser,
  page,
  inspector,
  openSample,
}, info) => {
  const sample = await openSample();
  const context = await browser.newContext({ viewport });
  await context.tracing.start({ screenshots: true, snapshots: true });
  const other = await context.newPage();
  await other.goto(sample.demo);
  await other.locator("#fade").click();
  await other.waitForTimeout(300);
  await other.close();
  const traced = await context.newPage();
  await browser.startTracing(traced, { path: info.outputPath("chrome.json"), screenshots: true });
  const took = await runSpinner(traced, sample.demo);
  await browser.stopTracing();
  await context.tracing.stop({ path: info.outputPath("trace.zip") });
  await context.close();

  await inspector.open(info.outputPath("trace.zip"));
  await page.getByLabel("Page", { exact: true }).selectOption({ index: 0 });
  await expect(inspector.steps).toContainText(["goto", "fade"]);
  await page.getByLabel("Page", { exact: true }).selectOption({ index: 1 });
  await inspector.steps.filter({ hasText: "spinner" }).click();
  await expect.poll(async () => Math.abs((await readyMs(inspector)) - took)).toBeLessThan(250);

  const count = await inspector.steps.count();
  await page.keyboard.press("m");
  await expect(inspector.steps).toHaveCount(count + 1);
  await page.getByLabel("Page", { exact: true }).selectOption({ index: 0 });
  await expect(page.getByRole("dialog")).toContainText("without saving");
  await page.getByRole("dialog").getByRole("button", { name: "Cancel" }).click();
  await expect(inspector.steps).toHaveCount(count + 1);
  await expect(page.getByLabel("Page", { exact: true }).locator("option").nth(1)).toHaveJSProperty(
    "selected",
    true,
  );

  await inspector.open(info.outputPath("chrome.json"));
  await expect(page).toHaveURL(/run=chrome\.json/);
  await expect(inspector.steps.last()).toContainText("click");
  await expect(page.locator(".screen canvas").first()).toBeVisible();
});

test("leaving with marked steps that are not saved asks first", async ({ page, inspector, launch }) => {
  await launch(wait("no-change"));
  await expect(inspector.steps).toHaveCount(1);
  await page.keyboard.press("End");
  await page.keyboard.press("m");
  await expect(inspector.steps).toHaveCount(2);
  const [question] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
  expect(question.type()).toBe("beforeunload");
  await question.dismiss();
  await expect(inspector.steps).toHaveCount(2);
});

test("TestDriver's screenshots are timed by their dates, as on the command line", async ({
  inspector,
  launch,
}, info) => {
  const shots = [
    ["001-click-before-L3-save.png", 0, 0],
    ["002-click-after-L3-save.png", 90, 0.5],
    ["003-click-before-L4-next.png", 200, 7.5],
  ] as const;
  const folder = info.outputPath("save.test");
  mkdirSync(folder);
  for (const [name, level, seconds] of shots) {
    writeFileSync(join(folder, name), flat(level));
    utimesSync(join(folder, name), 1.7e9 + seconds, 1.7e9 + seconds);
  }
  await launch(folder);
  await expect(inspector.steps).toHaveCount(2);
  await inspector.page.keyboard.press("End");
  stillframeJson("convert", folder, info.outputPath("converted"));
  expect(sessionLines(info.outputPath("converted"), "end")).toMatchObject([{ t: 7500 }]);
  await expect(inspector.clock).toHaveText("0:07.500");
});

test("a refused file is named, and the next one opens, by picker, drop or address", async ({
  page,
  inspector,
  openSample,
}, info) => {
  const sample = await openSample();
  writeFileSync(info.outputPath("notes.zip"), "these are not the frames");
  await inspector.open(info.outputPath("notes.zip"));
  await expect(inspector.alert).toContainText("notes.zip: it is not a recording");
  await inspector.open(join(root, "crates/video/tests/videos/mpeg4.mp4"));
  await expect(inspector.alert).toContainText("mpeg4.mp4");

  await inspector.open(join(root, "crates/video/tests/videos/h264.mp4"));
  await expect(page).toHaveURL(/run=h264\.mp4/);
  await expect(inspector.caption).toContainText(/Frame 1 of \d+/);
  await inspector.openFolder(wait("checkbox-tick"));
  await expect(inspector.steps).toContainText([/Checkbox.*no-change/]);

  const dataTransfer = await page.evaluateHandle(
    (images) => {
      const transfer = new DataTransfer();
      images.forEach((bytes, index) =>
        transfer.items.add(new File([new Uint8Array(bytes)], `shot${index + 9}.png`)),
      );
      return transfer;
    },
    [0, 90, 200].map((level) => [...flat(level)]),
  );
  await page.dispatchEvent("body", "drop", { dataTransfer });
  await expect(inspector.caption).toContainText("Frame 1 of 3");

  await inspector.button("Open").click();
  await page.getByLabel("Address of a file").fill(`${sample.origin}/sample/yesterday.zip`);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("banner")).toContainText("test passed");
});

test("a broken frame and a change of size are shown as such, and labels stay text", async ({
  page,
  inspector,
  launch,
}, info) => {
  const label = '<img src="http://127.0.0.1:9/x" onerror="document.title=1">';
  const lines = [
    {
      type: "session",
      version: 1,
      name: label,
      os: "linux",
      resolution: [1280, 720],
      options: { redraw: true },
    },
    { type: "frame", t: 0, image: "wide.png" },
    { type: "action", t: 500, command: "click", label },
    { type: "frame", t: 600, image: "broken.png" },
    { type: "resize", t: 7000, resolution: [720, 1280] },
    { type: "frame", t: 7000, image: "tall.png" },
    { type: "warning", t: 0, message: label },
    { type: "end", t: 9000 },
  ];
  const images = {
    "wide.png": flat(9, 1280, 720),
    "tall.png": flat(9, 720, 1280),
    "broken.png": flat(9).subarray(0, 60),
  };
  await launch(writeSession(info.outputPath("odd"), lines, images));
  await expect(inspector.steps).toContainText([label]);
  await expect(inspector.steps).toContainText(["unknown"]);
  await expect(page.getByRole("main")).toContainText("missing or broken");
  await expect.poll(() => inspector.inked("bad")).toBeGreaterThan(0);
  await page.keyboard.press("End");
  await expect(inspector.caption).toContainText("The size changed from 1280x720 to 720x1280");
  await expect(page.locator("img")).toHaveCount(1);
});

test("the built site works from a sub-path of a static server, and asks nothing of any other", async ({
  page,
  inspector,
}) => {
  const types: Record<string, string> = {
    js: "text/javascript",
    wasm: "application/wasm",
    html: "text/html",
    svg: "image/svg+xml",
  };
  const server = createServer(({ url = "" }, response) => {
    const file = url.replace(/^\/tools\/stillframe\//, "") || "index.html";
    if (file.startsWith("/")) return void response.writeHead(404).end();
    response
      .writeHead(200, { "content-type": types[file.split(".").pop()!] ?? "application/zip" })
      .end(readFileSync(join(site, file)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const base = `http://127.0.0.1:${(server.address() as AddressInfo).port}/tools/stillframe/`;
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.goto(base);
  await expect(inspector.panel).toContainText("spinner was turning");
  expect(requested.filter((address) => !address.startsWith(base))).toEqual([]);
  server.close();
});

test("the built site is under 1.5 MB compressed", () => {
  expect(compressedSize()).toBeLessThan(1.5e6);
});

test("an empty drop gets a message, and a WebM that was cut short opens as far as it goes", async ({
  page,
  inspector,
  openSample,
}, info) => {
  await openSample();
  await page.evaluate(() => dispatchEvent(new DragEvent("drop", { dataTransfer: new DataTransfer() })));
  await expect(inspector.alert).toContainText("There is no file in that");
  const video = readFileSync(join(root, "crates/video/tests/videos/indexed.webm"));
  writeFileSync(info.outputPath("cut.webm"), video.subarray(0, -300));
  await inspector.open(info.outputPath("cut.webm"));
  await expect(inspector.panel).toContainText("The video is damaged or cut off here");
});

test("Disconnect acts while a video is opening", async ({ page, inspector, launch }, info) => {
  const video = info.outputPath("long.webm");
  const source =
    "-v error -f lavfi -i testsrc=duration=300:size=160x120:rate=30 -c:v libvpx -deadline realtime";
  execFileSync("ffmpeg", [...source.split(" "), video]);
  await launch();
  await expect(inspector.liveScreen).toBeVisible();
  await inspector.open(video);
  await expect(page.getByRole("progressbar", { name: "Opening" })).toBeVisible();
  await inspector.button("Disconnect").click();
  await expect(inspector.button("Connect")).toBeVisible();
  await expect(inspector.sessions.locator("option")).toHaveCount(1);
});
