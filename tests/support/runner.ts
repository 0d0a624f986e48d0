// The far end of a TestDriver client's connection: our sandbox, as it is or as a hosted one behaves.

import { setTimeout as sleep } from "node:timers/promises";
import type { SandboxClient, Traffic } from "./sandbox.ts";
import type { Uploads } from "./uploads.ts";

type Fields = Record<string, unknown>;

/** On the wire: any message and its reply, and an upload's TLS handshake. */
const MESSAGE_BYTES = 400;
const HANDSHAKE = { rx: 5500, tx: 1800 };
/** Each way, through the message broker. */
const RELAY_MS = 30;
const ACK_SHARE = 0.025;

export class Runner {
  /** Every request that reached it. */
  readonly requests: { type: unknown; sentAt: number; answeredAt: number }[] = [];
  /** What a hosted sandbox's counters hold besides the page's traffic. */
  readonly #own = { rx: 0, tx: 0 };

  /** With `uploads` it is hosted: screenshots come back as keys, and bytes are the whole machine's. */
  constructor(
    private readonly page: SandboxClient,
    private readonly uploads?: Uploads,
  ) {}

  async answer(message: Fields): Promise<Fields> {
    const request = { type: message.type, sentAt: performance.now(), answeredAt: Infinity };
    this.requests.push(request);
    if (this.uploads) await sleep(RELAY_MS);
    // The page is the only program, so a script is JavaScript.
    const script = { type: "stillframe.evaluate", expression: message.command };
    const { base64, out } = await this.page.send(message.type === "commands.run" ? script : message);
    const reply = this.uploads ? await this.#hosted(message, this.uploads, base64, out) : { base64, out };
    if (this.uploads) await sleep(RELAY_MS);
    request.answeredAt = performance.now();
    return reply;
  }

  async #hosted(
    { type }: Fields,
    uploads: Uploads,
    base64: string | undefined,
    out: unknown,
  ): Promise<Fields> {
    const own = this.#own;
    [own.rx, own.tx] = [own.rx + MESSAGE_BYTES, own.tx + MESSAGE_BYTES];
    if (base64) {
      const png = Buffer.from(base64, "base64");
      const s3Key = await uploads.put(png);
      own.rx += HANDSHAKE.rx + Math.round(png.length * ACK_SHARE);
      own.tx += HANDSHAKE.tx + png.length;
      return { s3Key, width: 1366, height: 768 };
    }
    if (type !== "system.network") return { out };
    const { totalBytesReceived: rx, totalBytesSent: tx } = out as Traffic;
    return { out: { totalBytesReceived: rx + own.rx, totalBytesSent: tx + own.tx } };
  }
}
