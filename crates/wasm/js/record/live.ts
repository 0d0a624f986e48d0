// Streams a session to this user's running inspector, if there is one.

import { readFileSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { WebSocket } from "ws";

/** An inspector this far behind is given up on. The folder still gets everything. */
const MOST_BYTES_UNSENT = 64 << 20;
const PATIENCE_MS = 2000;

/** Each inspector leaves a file with its address. Only its owner's files are believed. */
function newestInspector(): string | undefined {
  const folder = process.env.STILLFRAME_INSPECTORS ?? join(homedir(), ".cache/stillframe/inspectors");
  const running = (name: string): { url: string; since: number }[] => {
    try {
      const { uid, mtimeMs } = statSync(join(folder, name));
      const { pid, url } = JSON.parse(readFileSync(join(folder, name), "utf8")) as {
        pid: number;
        url: string;
      };
      // This sends no signal. It throws if the process is gone, and its port may be another's.
      process.kill(pid, 0);
      const isOurs = uid === (process.getuid?.() ?? uid) && new URL(url).hostname === "127.0.0.1";
      return isOurs ? [{ url, since: mtimeMs }] : [];
    } catch {
      return [];
    }
  };
  const names = statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : [];
  return names.flatMap(running).sort((a, b) => b.since - a.since)[0]?.url;
}

async function connect(): Promise<WebSocket | undefined> {
  const url = newestInspector();
  if (!url) return;
  const { WebSocket } = await import("ws");
  const socket = new WebSocket(url, { handshakeTimeout: PATIENCE_MS });
  // It must not keep a finished test's process alive.
  socket.on("upgrade", (response) => response.socket.unref());
  return new Promise((resolve, reject) => socket.on("open", () => resolve(socket)).on("error", reject));
}

export class LiveStream {
  readonly #socket = connect().catch(() => undefined);

  /** A line as text, or an image as bytes. */
  send(message: string | Uint8Array): void {
    void this.#socket.then((socket) => {
      if (socket && socket.bufferedAmount > MOST_BYTES_UNSENT) socket.terminate();
      else socket?.send(message, () => {});
    });
  }

  async close(): Promise<void> {
    const socket = await this.#socket;
    if (!socket || socket.readyState === socket.CLOSED) return;
    const impatience = setTimeout(() => socket.terminate(), PATIENCE_MS);
    await new Promise((closed) => socket.on("close", closed).close());
    clearTimeout(impatience);
  }
}
