// A Playwright page's pixels and traffic.

import type { CDPSession, Frame, Page, Request, Response } from "playwright-core";
import { InFlight } from "../core.js";
import { harmless } from "../record/spy.js";
import { type Counters, type Screen, oneEach } from "../screen.js";

let ids = 0;
const idOf = oneEach<Request | Frame, string>(() => String(++ids));

export class PageScreen implements Screen {
  /** Only Chromium has it. */
  readonly devtools: Promise<CDPSession | undefined>;
  onTraffic: ((counters: Counters) => void) | undefined;
  /** Taken before any recorder watches it, so that our own looks are no steps. */
  readonly #screenshot: Page["screenshot"];
  readonly #inFlight: InFlight;
  #expiry: NodeJS.Timeout | undefined;
  #rx = 0;
  #tx = 0;

  constructor(private readonly page: Page) {
    this.#inFlight = new InFlight(idOf(page.mainFrame()));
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
    page.on("framedetached", (frame) => {
      this.#inFlight.leave(idOf(frame));
      this.#count(0, 0);
    });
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
    const pending = this.#inFlight.count(performance.now());
    return { rx: this.#rx, tx: this.#tx, pending, newest: this.#inFlight.newest() };
  }

  #onRequest(request: Request): void {
    const [url, kind, headers] = [request.url(), request.resourceType(), request.headers()];
    this.#inFlight.sent(
      performance.now(),
      idOf(request),
      url,
      kind,
      idOf(request.frame()),
      Object.keys(headers),
    );
    const head = `${request.method()} ${url} ${JSON.stringify(headers)}`;
    this.#count(0, head.length + (request.postDataBuffer()?.length ?? 0));
  }

  #onResponse(response: Response): void {
    const cacheControl = response.headers()["cache-control"] ?? "";
    this.#inFlight.answered(performance.now(), idOf(response.request()), cacheControl);
    this.#count(0, 0);
  }

  async #onEnd(request: Request): Promise<void> {
    const sizes = await request.sizes().catch(() => undefined);
    this.#inFlight.ended(performance.now(), idOf(request));
    this.#count(sizes ? Math.max(0, sizes.responseHeadersSize) + Math.max(0, sizes.responseBodySize) : 0, 0);
  }

  #count(rx: number, tx: number): void {
    this.#rx += rx;
    this.#tx += tx;
    const counters = this.counters();
    this.onTraffic?.(counters);
    clearTimeout(this.#expiry);
    const expiry = this.#inFlight.nextExpiry();
    if (expiry !== undefined)
      this.#expiry = setTimeout(() => this.#count(0, 0), Math.max(1, expiry - performance.now())).unref();
  }
}

export const screenOf = oneEach((page: Page) => new PageScreen(page));
