// A Playwright page's requests and bytes.

import type { Frame, Page, Request, Response } from "playwright-core";
import { InFlight } from "../core.js";
import { harmless } from "../record/spy.js";
import { type Counters, oneEach } from "../screen.js";

const NOT_MODIFIED = 304;

let ids = 0;
export const idOf = oneEach<Request | Frame | Page, string>(() => String(++ids));

/** With its whole address, and times by `performance.now()`. */
export interface SeenRequest {
  t: number;
  answeredAt?: number;
  end?: number;
  url: string;
}

export class PageTraffic {
  /** Hears the totals at each change, and the requests that have ended since. */
  onChange: ((counters: Counters, ended: SeenRequest[]) => void) | undefined;
  readonly #inFlight: InFlight;
  readonly #declaredBytes = new WeakMap<Request, number>();
  #expiry: NodeJS.Timeout | undefined;
  #rx = 0;
  #tx = 0;

  constructor(page: Page) {
    this.#inFlight = new InFlight(idOf(page.mainFrame()));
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
      this.#inFlight.leave(performance.now(), idOf(frame));
      this.#count(0, 0);
    });
    page.on("websocket", (socket) => {
      socket.on("framereceived", ({ payload }) => this.#count(payload.length, 0));
      socket.on("framesent", ({ payload }) => this.#count(0, payload.length));
    });
  }

  counters(): Counters {
    const pending = this.#inFlight.count(performance.now());
    return { rx: this.#rx, tx: this.#tx, pending, newest: this.#inFlight.newest() };
  }

  unended(): SeenRequest[] {
    return JSON.parse(this.#inFlight.unended()) as SeenRequest[];
  }

  #onRequest(request: Request): void {
    const [method, url, headers] = [request.method(), request.url(), request.headers()];
    const sent = {
      method,
      url,
      kind: request.resourceType(),
      frame: idOf(request.frame()),
      headers: Object.keys(headers),
    };
    this.#inFlight.sent(performance.now(), idOf(request), JSON.stringify(sent));
    const head = `${method} ${url} ${JSON.stringify(headers)}`;
    this.#count(0, head.length + (request.postDataBuffer()?.length ?? 0));
  }

  #onResponse(response: Response): void {
    const [request, headers] = [response.request(), response.headers()];
    this.#inFlight.answered(
      performance.now(),
      idOf(request),
      response.status(),
      headers["cache-control"] ?? "",
    );
    const length = Number(headers["content-length"] ?? (response.status() === NOT_MODIFIED ? 0 : NaN));
    if (length >= 0) this.#declaredBytes.set(request, JSON.stringify(headers).length + length);
    this.#count(0, 0);
  }

  async #onEnd(request: Request): Promise<void> {
    const error = request.failure()?.errorText;
    this.#inFlight.ended(performance.now(), idOf(request), error);
    const known = error === undefined ? this.#declaredBytes.get(request) : 0;
    this.#count(known ?? 0, 0);
    if (known !== undefined) return;
    // Asking for each would cost as much as all else that is done with requests.
    const sizes = await request.sizes().catch(() => undefined);
    if (sizes) this.#count(Math.max(0, sizes.responseHeadersSize) + Math.max(0, sizes.responseBodySize), 0);
  }

  #count(rx: number, tx: number): void {
    this.#rx += rx;
    this.#tx += tx;
    const [counters, ended] = [this.counters(), JSON.parse(this.#inFlight.takeEnded()) as SeenRequest[]];
    this.onChange?.(counters, ended);
    clearTimeout(this.#expiry);
    const expiry = this.#inFlight.nextExpiry();
    if (expiry !== undefined)
      this.#expiry = setTimeout(() => this.#count(0, 0), Math.max(1, expiry - performance.now())).unref();
  }
}
