// Stands in for TestDriver's screenshot storage, on the loopback address.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export const SIGNATURE = "signature-of-a-signed-url";

/** About what a hosted sandbox takes. */
const UPLOAD_MS = 250;
const DOWNLOAD_MS = 500;

export interface Uploads {
  apiRoot: string;
  /** Returns its key. */
  put(png: Buffer): Promise<string>;
  get(key: string): Promise<Buffer | undefined>;
  /** Answers 429 for this long. */
  ration(seconds: number): void;
  /** How many requests it has answered so. */
  refusals(): number;
  close(): void;
}

export async function startUploads(apiKey: string): Promise<Uploads> {
  const stored: Buffer[] = [];
  let [rationedUntil, refusals] = [0, 0];
  const get = (key: string): Promise<Buffer | undefined> => sleep(DOWNLOAD_MS, stored[Number(key)]);
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", apiRoot);
    if (pathname === "/api/v7/runner/download-url") {
      const body = (await json(request)) as { apiKey: string; s3Key: string };
      const seconds = Math.ceil((rationedUntil - performance.now()) / 1000);
      refusals += Number(seconds > 0);
      if (seconds > 0) return response.writeHead(429, { "retry-after": String(seconds) }).end();
      response.setHeader("content-type", "application/json");
      if (body.apiKey === apiKey)
        return response.end(JSON.stringify({ downloadUrl: `${apiRoot}/${body.s3Key}?sig=${SIGNATURE}` }));
    } else if (searchParams.get("sig") === SIGNATURE) {
      return response.end(await get(pathname.slice(1)));
    }
    response.writeHead(403).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const apiRoot = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    apiRoot,
    put: (png) => sleep(UPLOAD_MS, String(stored.push(png) - 1)),
    get,
    ration: (seconds) => void (rationedUntil = performance.now() + seconds * 1000),
    refusals: () => refusals,
    close: () => server.close().closeAllConnections(),
  };
}
