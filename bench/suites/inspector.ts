// The inspector in Chromium, on long sessions and on a live screen.

import { equal } from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { type Browser, type Page, chromium } from "@playwright/test";
import { WebSocketServer } from "ws";
import { chromiumOptions } from "../../tests/support/browsers.ts";
import { compressedSize } from "../../tests/support/site.ts";
import { startStillframe, startWithoutChromium } from "../../tests/support/stillframe.ts";
import { ms, table } from "../harness.ts";
import { corpusPicture, frameOf, tiled } from "../inputs.ts";
import { longSession } from "../long-session.ts";

const MOVES = 100;
const LIVE_FRAMES = 600;
const viewport = { width: 1920, height: 1080 };

const p95 = (times: number[]): number => times.sort((a, b) => a - b)[Math.floor(times.length * 0.95)] ?? NaN;

/** All that the largest renderer, which holds the page and its worker, has in memory but Chromium's own files. */
async function megabytes(browser: Browser): Promise<number> {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const sizes = processInfo
    .filter(({ type }) => type === "renderer")
    .map(({ id }) => [...readFileSync(`/proc/${id}/status`, "utf8").matchAll(/Rss(?:Anon|Shmem):\s+(\d+)/g)])
    .map((parts) => parts.reduce((sum, [, kilobytes]) => sum + Number(kilobytes), 0));
  return (Math.max(...sizes) * 1024) / 1e6;
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  ts: number;
  dur?: number;
}

/** All that the main thread does from the start of one display frame to the next, while `move` is repeated. */
async function mainThreadTime(page: Page, move: (index: number) => Promise<void>): Promise<number> {
  const browser = page.context().browser() as Browser;
  await browser.startTracing(page, { categories: ["toplevel", "devtools.timeline", "cc"] });
  for (let index = 0; index < MOVES; index++) await move(index);
  const events = (JSON.parse(String(await browser.stopTracing())) as { traceEvents: TraceEvent[] })
    .traceEvents;
  const main = events.find(({ name }) => name === "FireAnimationFrame");
  const named = (wanted: string): TraceEvent[] =>
    events.filter(({ name, pid, tid }) => name === wanted && pid === main?.pid && tid === main.tid);
  const starts = named("ProxyMain::BeginMainFrame").map(({ ts }) => ts);
  const frames = new Map<number, number>();
  for (const { ts, dur = 0 } of named("ThreadControllerImpl::RunTask")) {
    const frame = starts.filter((start) => start <= ts + dur).length;
    frames.set(frame, (frames.get(frame) ?? 0) + dur / 1000);
  }
  return p95([...frames.values()]);
}

/** From a pointer's move until the selected wait's explanation has changed. */
const WATCH_VERDICT = `{
  let movedAt;
  window.delays = [];
  addEventListener("pointermove", (event) => (movedAt = event.timeStamp), true);
  new MutationObserver(() => {
    if (movedAt) delays.push(performance.now() - movedAt);
    movedAt = undefined;
  }).observe(document.querySelector(".checks"), { subtree: true, characterData: true, childList: true });
}`;

async function replay(steps: number): Promise<string[]> {
  const program = await startStillframe([longSession(steps)]);
  const browser = await chromium.launch(chromiumOptions);
  const page = await browser.newPage({ viewport });
  await page.goto(program.url, { waitUntil: "commit" });
  const shown = `document.querySelector(".step") && document.querySelector(".screen canvas") && performance.now()`;
  const opening = Number(await (await page.waitForFunction(shown)).jsonValue());

  // All of this happens while the rest of the session is being analysed.
  await page.locator(".step").nth(6).click();
  await page.locator(".fragility").waitFor();
  const line = (await page.locator(".threshold-line").boundingBox()) ?? { x: 0, y: 0 };
  await page.mouse.move(900, line.y + 4);
  await page.mouse.down();
  await page.evaluate(WATCH_VERDICT);
  const dragging = await mainThreadTime(page, (index) =>
    page.mouse.move(900, line.y - 25 + (index % 14) * 3),
  );
  await page.evaluate("delays.length = 0");
  for (let index = 0; index < 40; index++) {
    await page.mouse.move(900, line.y - 25 + (index % 14) * 3);
    await page.waitForTimeout(150);
  }
  const verdict = p95(await page.evaluate<number[]>("delays"));
  await page.mouse.up();
  await page.keyboard.press("Control+z");

  await page.keyboard.press("f");
  await page.mouse.move(200, 1060);
  await page.mouse.down();
  const scrubbing = await mainThreadTime(page, (index) => page.mouse.move(200 + index * 12, 1060));
  await page.mouse.up();
  const zooming = await mainThreadTime(page, (index) => page.mouse.wheel(0, index < MOVES / 2 ? -40 : 40));

  await page.keyboard.press("f");
  let memory = await megabytes(browser);
  while (await page.getByRole("progressbar").isVisible()) {
    await page.waitForTimeout(2000);
    memory = Math.max(memory, await megabytes(browser));
  }
  const analysed = await page.evaluate<number>("performance.now()");
  const zoomingFull = await mainThreadTime(page, (index) =>
    page.mouse.wheel(0, index < MOVES / 2 ? -40 : 40),
  );
  await browser.close();
  await program.stop();
  const times = [opening, scrubbing, Math.max(zooming, zoomingFull), dragging, verdict].map(ms);
  return [...times, `${Math.round(memory)} MB`, `${Math.round(analysed / 1000)} s`];
}

/** Pushes a page that scrolls, so that every frame is new and all of it changes. */
async function live(): Promise<string[]> {
  const page = corpusPicture("cache/zoom-125.cached.png");
  const frames = Array.from({ length: LIVE_FRAMES }, (_, index) =>
    frameOf(tiled(page, 1366, 768, index)).png(),
  );
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const pushed = new Promise<number>((done) => {
    server.on("connection", (socket) => {
      const push = (index: number, start: number): void => {
        const frame = frames[index];
        if (!frame) return done(performance.now());
        socket.send(Buffer.concat([Buffer.from(new Float64Array([performance.now()]).buffer), frame]));
        setTimeout(push, start + ((index + 1) * 1000) / 30 - performance.now(), index + 1, start);
      };
      socket.on("message", (text: Buffer) => {
        const { type, requestId } = JSON.parse(text.toString()) as { type: string; requestId: string };
        socket.send(
          JSON.stringify({
            requestId,
            t: performance.now(),
            stillframe: { resolution: [1366, 768], os: "linux" },
          }),
        );
        if (type === "stillframe.subscribe") push(0, performance.now());
      });
    });
  });
  const program = await startWithoutChromium();
  const browser = await chromium.launch(chromiumOptions);
  const inspector = await browser.newPage({ viewport });
  await inspector.goto(program.url);
  await inspector.locator(".fragility").waitFor();
  await inspector.getByRole("button", { name: "Connect" }).click();
  await inspector.locator("[name=address]").fill(`ws://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  await inspector.keyboard.press("Enter");
  await inspector.getByRole("application").waitFor();
  await inspector.mouse.move(1400, 1060);
  const lastPushedAt = await pushed;
  await inspector.keyboard.press("Space");
  await inspector.locator(".caption", { hasText: `of ${LIVE_FRAMES}` }).waitFor();
  await inspector.locator(".hover-values", { hasText: /Its diff[\d.]+ %/ }).waitFor();
  await inspector.getByRole("progressbar").waitFor({ state: "hidden" });
  const behind = performance.now() - lastPushedAt;
  await inspector.getByRole("button", { name: "Disconnect" }).click();
  const kept = /of ([\d,]+)/.exec(await inspector.locator(".caption", { hasText: "Frame" }).innerText())?.[1];
  equal(kept, String(LIVE_FRAMES));
  await browser.close();
  await program.stop();
  server.close();
  return [`${kept} of ${LIVE_FRAMES}`, ms(behind)];
}

table("The inspector's download", ["Files", "gzip"])(
  "All but the sample",
  `${Math.round(compressedSize() / 1000)} kB`,
);

table("A live screen", ["Stream", "Frames kept", "All analysed after the last"])(
  "1366x768 at 30 a second, scrolling",
  ...(await live()),
);

const columns = [
  "First frame and steps",
  "Scrubbing",
  "Zooming",
  "Dragging the threshold",
  "Verdict follows",
  "Peak memory",
  "All analysed",
];
const row = table("Long sessions in the inspector", ["Session", ...columns]);
for (const steps of process.env.STILLFRAME_BENCH_STEPS?.split(",").map(Number) ?? [100, 1000]) {
  row(`${(steps * 3.6) / 60} minutes, ${(steps * 36).toLocaleString("en")} frames`, ...(await replay(steps)));
}
