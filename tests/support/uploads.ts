// Stands in for TestDriver's screenshot storage, on the loopback address.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export const SIGNATURE = "signature-of-a-signed-url";

export interface Uploads {
  apiRoot: string;
  /** Returns its key. */
  put(png: Buffer): string;
  get(key: string): Buffer | undefined;
  close(): void;
}

export async function startUploads(apiKey: string): Promise<Uploads> {
  const stored: Buffer[] = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", apiRoot);
    if (pathname === "/api/v7/runner/download-url") {
      const body = (await json(request)) as { apiKey: string; s3Key: string };
      if (body.apiKey === apiKey)
        return response.end(JSON.stringify({ downloadUrl: `${apiRoot}/${body.s3Key}?sig=${SIGNATURE}` }));
    } else if (searchParams.get("sig") === SIGNATURE) {
      return response.end(stored[Number(pathname.slice(1))]);
    }
    response.writeHead(403).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const apiRoot = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    apiRoot,
    put: (png) => String(stored.push(png) - 1),
    get: (key) => stored[Number(key)],
    close: () => server.close().closeAllConnections(),
  };
}
