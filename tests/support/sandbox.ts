// A plain client of the sandbox WebSocket.

import { once } from "node:events";
import { WebSocket } from "ws";

export interface Reply {
  error?: boolean;
  errorMessage?: string;
  beganAt: number;
  t: number;
  base64?: string;
  out?: unknown;
}

export interface Traffic {
  totalBytesReceived: number;
  totalBytesSent: number;
  pending: number;
}

export class SandboxClient {
  readonly frames: { t: number; png: Buffer }[] = [];
  readonly traffic: ({ t: number } & Traffic)[] = [];
  /** The page's, as each ends. */
  readonly requests: object[] = [];
  readonly #answerers = new Map<string, (reply: Reply) => void>();
  #requests = 0;

  private constructor(readonly socket: WebSocket) {
    socket.on("message", (data: Buffer, isBinary) => {
      if (isBinary) return void this.frames.push({ t: data.readDoubleLE(0), png: data.subarray(8) });
      const message = JSON.parse(data.toString()) as Reply & { type?: string; requestId: string };
      if (message.type === "stillframe.network")
        this.traffic.push({ t: message.t, ...(message.out as Traffic) });
      if (message.type === "stillframe.request") this.requests.push(message);
      this.#answerers.get(message.requestId)?.(message);
      this.#answerers.delete(message.requestId);
    });
  }

  static async connect(address: string): Promise<SandboxClient> {
    const client = new SandboxClient(new WebSocket(address));
    await once(client.socket, "open");
    return client;
  }

  /** Rejects when the reply is an error. */
  async send(message: object): Promise<Reply> {
    const requestId = `request-${++this.#requests}`;
    this.socket.send(JSON.stringify({ ...message, requestId }));
    const reply = await new Promise<Reply>((answer) => this.#answerers.set(requestId, answer));
    if (reply.error) throw new Error(reply.errorMessage);
    return reply;
  }

  async screenshot(): Promise<Buffer> {
    return Buffer.from((await this.send({ type: "system.screenshot" })).base64 ?? "", "base64");
  }

  async evaluate<T>(expression: string): Promise<T> {
    return (await this.send({ type: "stillframe.evaluate", expression })).out as T;
  }

  /** Loads the demo app with a query such as `delay=300`, and waits for its first orders. */
  async openDemo(query = ""): Promise<void> {
    await this.send({ type: "stillframe.navigate", url: `/demo/?${query}` });
    await this.evaluate(`(async () => {
      while (!document.querySelector(".row")) await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
    })()`);
  }

  close(): void {
    this.socket.terminate();
  }
}
