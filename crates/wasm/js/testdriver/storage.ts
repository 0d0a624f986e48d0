// A hosted sandbox uploads each screenshot, and replies with its key.

import { setTimeout as sleep } from "node:timers/promises";
import { type Client, fieldsOf } from "./client.js";

const DOWNLOAD_LIMIT_MS = 10_000;
/** A fresh upload may not be readable everywhere yet. */
const RETRY_DELAYS_MS = [0, 300, 1000];
const TOO_MANY_REQUESTS = 429;
/** Where the server does not say how long to stay away. */
const USUAL_BACKOFF_MS = 5000;

export class Storage {
  #allowedFrom = 0;

  constructor(private readonly client: Client) {}

  /** Whether the server has asked to be left alone. The test's own requests share its limit. */
  get isRationed(): boolean {
    return performance.now() < this.#allowedFrom;
  }

  async untilAllowed(signal?: AbortSignal): Promise<void> {
    while (this.isRationed) await sleep(this.#allowedFrom - performance.now(), undefined, { signal });
  }

  /** From the reply to a request for a screenshot, which may also hold it inline. */
  async imageOf(reply: unknown): Promise<Uint8Array> {
    const { base64, s3Key } = fieldsOf(reply);
    if (typeof s3Key === "string") return this.#download(s3Key);
    if (typeof base64 === "string" && base64) return Buffer.from(base64, "base64");
    throw new Error("the sandbox sent no screenshot");
  }

  async #download(s3Key: string): Promise<Uint8Array> {
    const { config, sandbox } = this.client;
    const signal = AbortSignal.timeout(DOWNLOAD_LIMIT_MS);
    let response = await this.#fetch(`${config?.TD_API_ROOT ?? sandbox.apiRoot}/api/v7/runner/download-url`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ apiKey: sandbox.apiKey ?? config?.TD_API_KEY, s3Key }),
      signal,
    });
    if (response.ok) {
      const { downloadUrl } = (await response.json()) as { downloadUrl: string };
      for (const delay of RETRY_DELAYS_MS) {
        await sleep(delay);
        response = await this.#fetch(downloadUrl, { signal });
        const body = await response.arrayBuffer();
        if (response.ok) return new Uint8Array(body);
      }
    }
    throw new Error(`cannot download the screenshot: HTTP ${response.status}`);
  }

  async #fetch(url: string, request: RequestInit & { signal: AbortSignal }): Promise<Response> {
    for (;;) {
      if (this.#allowedFrom - performance.now() > DOWNLOAD_LIMIT_MS)
        throw new Error(`cannot download the screenshot: HTTP ${TOO_MANY_REQUESTS}`);
      await this.untilAllowed(request.signal);
      const response = await fetch(url, request);
      if (response.status !== TOO_MANY_REQUESTS) return response;
      await response.body?.cancel();
      const until = performance.now() + backoffMs(response.headers.get("retry-after") ?? "");
      this.#allowedFrom = Math.max(this.#allowedFrom, until);
    }
  }
}

/** The header holds seconds or a date. */
function backoffMs(retryAfter: string): number {
  const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return ms > 0 ? ms : USUAL_BACKOFF_MS;
}
