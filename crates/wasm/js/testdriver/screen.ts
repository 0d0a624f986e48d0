// A TestDriver client's sandbox, as a screen to look at.

import { type Observer, spy } from "../record/spy.js";
import { type Counters, type Screen, type Shot, oneEach } from "../screen.js";
import { PageBytes, countersOf } from "./bytes.js";
import { type Client, type Fields, fieldsOf } from "./client.js";
import { Storage } from "./storage.js";

const REQUEST_LIMIT_MS = 10_000;
/** The SDK logs a request that reaches its limit, so it is given the longest that a timer takes. */
const NO_LIMIT_MS = 2 ** 31 - 1;

/** Requests of our own, which the recorder must not take for the SDK's. */
export const ownRequests = new WeakSet<object>();

export class SandboxScreen implements Screen {
  readonly bytes = new PageBytes();
  readonly storage: Storage;
  /** Whether the latest sample was ours. While the SDK takes its own, one more would show in them. */
  #areCountersOurs = false;

  constructor(private readonly client: Client) {
    this.storage = new Storage(client);
    spy(client.sandbox, "send", ([request]) => this.#onRequest(fieldsOf(request)));
  }

  /** The SDK logs each request that has to wait for its connection. */
  isReachable(): boolean {
    const { connected, sandbox } = this.client;
    const isOnline = (sandbox._ably?.connection?.state ?? "connected") === "connected";
    return connected !== false && isOnline && !this.storage.isRationed;
  }

  async screenshot(): Promise<Shot> {
    await this.storage.untilAllowed(AbortSignal.timeout(REQUEST_LIMIT_MS));
    const reply = await this.#ask("system.screenshot");
    return { image: () => this.storage.imageOf(reply) };
  }

  async network(): Promise<Counters | undefined> {
    const totals = countersOf(await this.#ask("system.network"));
    return totals && this.bytes.ofPage(totals);
  }

  resolution(): [number, number] {
    const [width = 1366, height = 768] = String(this.client.resolution).match(/\d+/g)?.map(Number) ?? [];
    return [width, height];
  }

  #onRequest(request: Fields): ReturnType<Observer> {
    const sampled = this.bytes.messageSent();
    if (request.type === "system.network") {
      this.#areCountersOurs = ownRequests.has(request);
      return sampled;
    }
    if (request.type !== "system.screenshot") return;
    const uploaded = this.bytes.screenshotAsked();
    return ({ error }) => {
      uploaded();
      // From this sample to the next upload, all bytes are the page's.
      if (!error && this.#areCountersOurs && this.bytes.countsUploads) this.network().catch(() => {});
    };
  }

  async #ask(type: string): Promise<unknown> {
    const { sandbox } = this.client;
    await this.client.ready?.();
    const request: Fields = { type };
    ownRequests.add(request);
    const reply = sandbox.send(request, NO_LIMIT_MS);
    // The SDK logs the failure of any request but an `output`.
    const awaited = sandbox.ps?.[String(request.requestId)];
    if (awaited) awaited.message = { type: "output" };
    let timer: NodeJS.Timeout | undefined;
    const limit = new Promise((_, reject) => {
      timer = setTimeout(
        () => reject(new Error(`the sandbox did not answer ${type}`)),
        REQUEST_LIMIT_MS,
      ).unref();
    });
    return Promise.race([reply, limit]).finally(() => clearTimeout(timer));
  }
}

export const screenOf = oneEach((client: Client) => new SandboxScreen(client));
