// A Playwright page's pixels and traffic.

import type { CDPSession, Page, Request, Response } from "playwright-core";
import { harmless } from "../record/spy.js";
import { type Counters, type Screen, oneEach } from "../screen.js";

/** These stay open for good, and nobody waits for their end. */
const STREAMS = ["eventsource", "media", "ping", "websocket"];

/** Chromium may never report the end of a `no-store` fetch, so it ends this long after its answer. */
const UNREPORTED_END_MS = 1000;

export class PageScreen implements Screen {
  /** Only Chromium has it. */
  readonly devtools: Promise<CDPSession | undefined>;
  onTraffic: ((counters: Counters) => void) | undefined;
  /** Taken before any recorder watches it, so that our own looks are no steps. */
  readonly #screenshot: Page["screenshot"];
  readonly #inFlight = new Set<Request>();
  #rx = 0;
  #tx = 0;

  constructor(private readonly page: Page) {
    this.#screenshot = page.screenshot.bind(page);
    this.devtools = page
      .context()
      .newCDPSession(page)
      .catch(() => undefined);
    page.on(
      "request",
      harmless((request) => this.#onRequest(request)),
    );
    page.on(
      "response",
      harmless((response) => this.#onResponse(response)),
    );
    page.on("requestfinished", (request) => void this.#onEnd(request));
    page.on("requestfailed", (request) => void this.#onEnd(request));
    page.on("websocket", (socket) => {
      socket.on("framereceived", ({ payload }) => this.#count(payload.length, 0));
      socket.on("framesent", ({ payload }) => this.#count(0, payload.length));
    });
  }

  resolution(): [number, number] {
    const { width, height } = this.page.viewportSize() ?? { width: 1280, height: 720 };
    return [width, height];
  }

  async screenshot(): Promise<Uint8Array> {
    const devtools = await this.devtools;
    if (!devtools) return this.#screenshot({ caret: "initial", scale: "css" });
    const { data } = await devtools.send("Page.captureScreenshot", { format: "png", optimizeForSpeed: true });
    return Buffer.from(data, "base64");
  }

  async network(): Promise<Counters> {
    return this.counters();
  }

  counters(): Counters {
    return { rx: this.#rx, tx: this.#tx, pending: this.#inFlight.size };
  }

  #onRequest(request: Request): void {
    // The requests of a page that is left may never be reported as ended.
    if (request.isNavigationRequest() && request.frame() === this.page.mainFrame()) this.#inFlight.clear();
    if (!STREAMS.includes(request.resourceType())) this.#inFlight.add(request);
    const head = `${request.method()} ${request.url()} ${JSON.stringify(request.headers())}`;
    this.#count(0, head.length + (request.postDataBuffer()?.length ?? 0));
  }

  #onResponse(response: Response): void {
    const request = response.request();
    if (request.resourceType() !== "fetch" || !response.headers()["cache-control"]?.includes("no-store"))
      return;
    setTimeout(() => this.#inFlight.delete(request) && this.#count(0, 0), UNREPORTED_END_MS).unref();
  }

  async #onEnd(request: Request): Promise<void> {
    const sizes = await request.sizes().catch(() => undefined);
    this.#inFlight.delete(request);
    this.#count(sizes ? Math.max(0, sizes.responseHeadersSize) + Math.max(0, sizes.responseBodySize) : 0, 0);
  }

  #count(rx: number, tx: number): void {
    this.#rx += rx;
    this.#tx += tx;
    this.onTraffic?.(this.counters());
  }
}

export const screenOf = oneEach((page: Page) => new PageScreen(page));
