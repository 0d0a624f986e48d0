// Drives the inspector as a user does.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Locator, type Page, test as base, expect } from "@playwright/test";
import forFirefox from "playwright-for-firefox";
import { Frame } from "stillframe";
import { type Stillframe, corpus, startStillframe, startWithoutChromium } from "../support/stillframe.ts";

export { expect };

export const wait = (name: string) => join(corpus, "waits", name);

export class Inspector {
  constructor(readonly page: Page) {}

  get steps() {
    return this.page.getByRole("navigation", { name: "Steps" }).getByRole("listitem");
  }

  get panel() {
    return this.page.getByRole("complementary");
  }

  get caption() {
    return this.page.locator(".caption");
  }

  get clock() {
    return this.page.locator(".clock b");
  }

  get alert() {
    return this.page.getByRole("alert").last();
  }

  get selectedStep() {
    return this.steps.locator("[aria-current=true]");
  }

  get sessions() {
    return this.page.getByLabel("Session", { exact: true });
  }

  /** A track's value at the playhead. */
  reading(track: string) {
    return this.track(track).locator("samp");
  }

  private track(name: string) {
    return this.page.locator(".track-name").filter({ hasText: name }).first();
  }

  /** Where a share of a track's width and height is on the page. */
  async onTrack(name: string, across: number, down = 0.5): Promise<[number, number]> {
    const [track, tracks] = [await boxOf(this.track(name)), await boxOf(this.page.locator("#tracks"))];
    return [tracks.x + tracks.width * across, track.y + track.height * down];
  }

  get liveScreen() {
    return this.page.getByRole("application");
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async open(...paths: string[]) {
    await this.page.locator("#pick-files").setInputFiles(paths);
  }

  async openFolder(path: string) {
    await this.page.locator("#pick-folder").setInputFiles(path);
  }

  async connect(address: string, secret = "", sandbox = "") {
    if (!(await this.page.getByRole("dialog").isVisible())) await this.button("Connect").click();
    await this.page.locator("[name=address]").fill(address);
    await this.page.getByLabel("API key, token or password").fill(secret);
    await this.page.getByLabel("Sandbox id or IP").fill(sandbox);
    await this.page.getByRole("dialog").getByRole("button", { name: "Connect" }).click();
  }

  /** Where a pixel of a screen of this width is on the page. */
  async at({ x, y }: { x: number; y: number }, width = 1366): Promise<[number, number]> {
    const box = await boxOf(this.page.locator(".screen").last());
    return [box.x + (x * box.width) / width, box.y + (y * box.width) / width];
  }

  async drag(from: [number, number], to: [number, number]) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 4 });
    await this.page.mouse.up();
  }

  async dragBy(handle: Locator, across: number, down: number) {
    const { x, y, width, height } = await boxOf(handle);
    await this.drag([x + width / 2, y + height / 2], [x + width / 2 + across, y + height / 2 + down]);
  }

  /** A figure of the panel, such as "Ready". */
  fact(name: string) {
    return this.panel
      .locator(".facts div", { has: this.page.getByText(name, { exact: true }) })
      .locator("dd");
  }

  /** How many of the timeline's pixels have about the colour of this variable of the theme. */
  inked(colour: string): Promise<number> {
    return this.page.locator("#tracks").evaluate((canvas: HTMLCanvasElement, name) => {
      const hex = getComputedStyle(canvas).getPropertyValue(`--${name}`).trim();
      const wanted = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
      // Below the filmstrip, whose pictures have every colour.
      const { data } = canvas
        .getContext("2d")!
        .getImageData(0, canvas.height * 0.4, canvas.width, canvas.height);
      let count = 0;
      for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] > 128 && wanted.every((level, index) => Math.abs(data[at + index] - level) < 14))
          count++;
      }
      return count;
    }, colour);
  }

  /** The bytes that Save hands to the browser, taken in the page as Firefox's driver sees no downloads. */
  async save(path: string): Promise<string> {
    await this.page.evaluate(() => {
      const create = URL.createObjectURL;
      const saved = new Promise((resolve) => (URL.createObjectURL = (blob) => (resolve(blob), create(blob))));
      Object.assign(window, { saved });
    });
    await this.button("Save").click();
    const address = await this.page.evaluate(async () => {
      const reader = new FileReader();
      reader.readAsDataURL(await (window as unknown as { saved: Promise<Blob> }).saved);
      await new Promise((resolve) => (reader.onload = resolve));
      return reader.result as string;
    });
    writeFileSync(path, Buffer.from(address.split(",")[1], "base64"));
    return path;
  }
}

export async function boxOf(locator: Locator) {
  await locator.scrollIntoViewIfNeeded();
  return (await locator.boundingBox())!;
}

/** A PNG of one grey. */
export function flat(level: number, width = 320, height = 200): Buffer {
  const rgba = new Uint8Array(width * height * 4).map((_, index) => (index % 4 === 3 ? 255 : level));
  return Buffer.from(Frame.fromRgba(rgba, width, height).png());
}

export function writeSession(folder: string, lines: object[], images: Record<string, Buffer>): string {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "session.jsonl"), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  for (const [name, bytes] of Object.entries(images)) writeFileSync(join(folder, name), bytes);
  return folder;
}

/** Each click is followed by a change after 300 ms. */
export function writeClicks(folder: string, count: number, header: object = {}, action: object = {}): string {
  const clicks = Array.from({ length: count }, (_, index) => [
    { type: "action", t: 1000 + index * 4000, command: "click", label: `Row ${index + 1}`, ...action },
    { type: "frame", t: 1300 + index * 4000, image: `${(index + 1) % 2}.png` },
  ]);
  const lines = [
    { type: "session", version: 2, name: `${count} clicks`, resolution: [320, 200], ...header },
    { type: "frame", t: 0, image: "0.png" },
    ...clicks.flat(),
    { type: "end", t: 3000 + count * 4000 },
  ];
  return writeSession(folder, lines, { "0.png": flat(230), "1.png": flat(60) });
}

export const test = base.extend<{
  inspector: Inspector;
  /** Starts the program and opens its address. With no arguments, that is the live demo. */
  launch: (...args: string[]) => Promise<Stillframe>;
  /** The inspector on its bundled sample. */
  openSample: () => Promise<Stillframe>;
}>({
  // Playwright 1.66 sends a command that Firefox ESR 153 does not know.
  playwright: [
    ({ playwright, browserName }, use) => use(browserName === "firefox" ? (forFirefox as never) : playwright),
    { scope: "worker" },
  ],
  inspector: async ({ page }, use) => use(new Inspector(page)),
  launch: async ({ page }, use) => {
    const started: Stillframe[] = [];
    await use(async (...args) => {
      started.unshift(await startStillframe(args));
      await page.goto(started[0].url);
      return started[0];
    });
    for (const program of started) await program.stop();
  },
  openSample: async ({ page, inspector }, use) => {
    const program = await startWithoutChromium();
    await use(async () => {
      await page.goto(program.url);
      await expect(inspector.panel).toContainText("spinner was turning");
      return program;
    });
    await program.stop();
  },
});
