// The parts of TestDriver's client that are used, and its screen.

import { setTimeout as sleep } from "node:timers/promises";
import { type Counters, type Screen, oneEach } from "../screen.js";
import type { VitestContext } from "../record/runner.js";

/** A client of the `testdriverai` package. */
export interface TestDriverClient {
  getEmitter(): unknown;
}

export type Fields = Record<string, unknown>;

/** What it has beyond its published types. */
export interface Client {
  getEmitter(): { on(event: string, listener: (data: unknown) => void): unknown };
  ready?(): Promise<void>;
  connected?: boolean;
  os?: string;
  resolution?: string | [number, number];
  options?: Fields;
  config?: { TD_API_ROOT?: string; TD_API_KEY?: string };
  sandbox: { send(message: Fields, timeout?: number): Promise<unknown>; apiRoot?: string; apiKey?: string };
  system?: object;
  apiClient?: object;
  commands?: object | null;
  _cacheExplicitlyDisabled?: boolean;
  __vitestContext?: { context?: VitestContext };
}

const REQUEST_LIMIT_MS = 10_000;
/** A fresh upload may not be readable everywhere yet. */
const DOWNLOAD_DELAYS_MS = [0, 300, 1000];

/** Requests of our own, which the recorder must not take for the SDK's. */
export const ownRequests = new WeakSet<object>();

export const screenOf = oneEach((client: Client): Screen => {
  const ask = async (type: string): Promise<unknown> => {
    await client.ready?.();
    const request = { type };
    ownRequests.add(request);
    return client.sandbox.send(request, REQUEST_LIMIT_MS);
  };
  return {
    screenshot: async () => imageOf(client, await ask("system.screenshot")),
    network: async () => countersOf(await ask("system.network")),
    resolution() {
      const [width = 1366, height = 768] = String(client.resolution).match(/\d+/g)?.map(Number) ?? [];
      return [width, height];
    },
  };
});

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

/** Just the redraw and cache options. The rest may hold keys, or anything at all. */
export function settingsIn(options: unknown): Fields | undefined {
  const settings = Object.entries(fieldsOf(options)).filter(([name]) =>
    /^(redraw|cache(?!Hit)|threshold|timeout)/.test(name),
  );
  return settings.length > 0 ? Object.fromEntries(settings) : undefined;
}

export function countersOf(reply: unknown): Counters | undefined {
  const { totalBytesReceived: rx, totalBytesSent: tx, pending, newest } = fieldsOf(fieldsOf(reply).out);
  if (typeof rx !== "number" || typeof tx !== "number") return;
  if (typeof pending !== "number") return { rx, tx };
  return typeof newest === "number" ? { rx, tx, pending, newest } : { rx, tx, pending };
}

/** A screenshot comes inline, or as the key of an upload. */
export async function imageOf(client: Client, reply: unknown): Promise<Uint8Array> {
  const { base64, s3Key } = fieldsOf(reply);
  if (typeof s3Key === "string") return download(client, s3Key);
  if (typeof base64 === "string" && base64) return Buffer.from(base64, "base64");
  throw new Error("the sandbox sent no screenshot");
}

async function download({ config, sandbox }: Client, s3Key: string): Promise<Uint8Array> {
  const signal = AbortSignal.timeout(REQUEST_LIMIT_MS);
  let response = await fetch(`${config?.TD_API_ROOT ?? sandbox.apiRoot}/api/v7/runner/download-url`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ apiKey: sandbox.apiKey ?? config?.TD_API_KEY, s3Key }),
    signal,
  });
  if (response.ok) {
    const { downloadUrl } = (await response.json()) as { downloadUrl: string };
    for (const delay of DOWNLOAD_DELAYS_MS) {
      await sleep(delay);
      response = await fetch(downloadUrl, { signal });
      const body = await response.arrayBuffer();
      if (response.ok) return new Uint8Array(body);
    }
  }
  throw new Error(`cannot download the screenshot: HTTP ${response.status}`);
}
