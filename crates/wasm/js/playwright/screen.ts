// A Playwright page, as a screen to look at.

import type { Page } from "playwright-core";
import { type Counters, type Screen, type Shot, oneEach } from "../screen.js";
import { unseen } from "./connection.js";
import { type DevTools, devToolsOf } from "./devtools.js";
import { PageTraffic } from "./traffic.js";

/** Chromium never answers for a screenshot that a navigation overtook, so it is asked again. */
const ASK_AGAIN_MS = 1000;
const MOST_ASKS = 30;
/** Playwright's default, for a page that closed before it could be measured. */
const USUAL_SIZE: [number, number] = [1280, 720];

export class PageScreen implements Screen {
  readonly devtools: Promise<DevTools | undefined>;
  readonly traffic: PageTraffic;
  /** Where the page has no viewport, and so the size of its window. */
  windowSize: [number, number] | undefined;
  /** Its first size. */
  readonly measured: Promise<[number, number]>;

  constructor(readonly page: Page) {
    this.traffic = new PageTraffic(page);
    this.devtools = devToolsOf(page);
    this.measured = this.#measure();
  }

  /** 0 by 0 while it is not known. */
  resolution(): [number, number] {
    const viewport = this.page.viewportSize();
    return viewport ? [viewport.width, viewport.height] : (this.windowSize ?? [0, 0]);
  }

  async #measure(): Promise<[number, number]> {
    const { page } = this;
    // A navigation can get in the way.
    for (let tries = 0; tries < MOST_ASKS && this.resolution()[0] === 0 && !page.isClosed(); tries++) {
      const size = unseen(page, () => page.evaluate<[number, number]>("[innerWidth, innerHeight]"));
      this.windowSize = await size.catch(() => undefined);
    }
    return this.resolution()[0] === 0 ? USUAL_SIZE : this.resolution();
  }

  isClosed(): boolean {
    return this.page.isClosed();
  }

  async screenshot(): Promise<Shot> {
    const devtools = await this.devtools;
    const image = await (devtools
      ? this.#capture(devtools)
      : unseen(this.page, () => this.page.screenshot({ caret: "initial", scale: "css" })));
    return { image: () => image };
  }

  async network(): Promise<Counters> {
    return this.traffic.counters();
  }

  /** The first answer counts, as a busy page is only slow. */
  async #capture(devtools: DevTools): Promise<Uint8Array> {
    let asks = 0;
    let ask = (): void => {};
    const answer = new Promise<{ data: string }>((resolve, reject) => {
      ask = () => {
        if (asks++ >= MOST_ASKS) return reject(new Error("Chromium sent no screenshot"));
        devtools
          .send("Page.captureScreenshot", { format: "png", optimizeForSpeed: true })
          .then(resolve, reject);
      };
    });
    const timer = setInterval(ask, ASK_AGAIN_MS);
    this.page.on("domcontentloaded", ask);
    ask();
    try {
      return Buffer.from((await answer).data, "base64");
    } finally {
      clearInterval(timer);
      this.page.off("domcontentloaded", ask);
    }
  }
}

export const screenOf = oneEach((page: Page) => new PageScreen(page));
