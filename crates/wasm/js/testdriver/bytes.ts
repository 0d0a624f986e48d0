// A hosted sandbox counts the whole machine's bytes, the uploads of its screenshots among them.

import type { Counters } from "../screen.js";
import { fieldsOf } from "./client.js";

/** What comes back for an upload: twice the usual share of acknowledgements, a TLS handshake and a reply. */
const ECHO_SHARE = 0.05;
const ECHO_BYTES = 10_000;

/** From the reply to a request for them. */
export function countersOf(reply: unknown): Counters | undefined {
  const { totalBytesReceived: rx, totalBytesSent: tx, pending, newest } = fieldsOf(fieldsOf(reply).out);
  if (typeof rx !== "number" || typeof tx !== "number") return;
  if (typeof pending !== "number") return { rx, tx };
  return typeof newest === "number" ? { rx, tx, pending, newest } : { rx, tx, pending };
}

export class PageBytes {
  #uploading = 0;
  /** How many uploads have been under way since the last sample. */
  #uploads = 0;
  #last: Counters | undefined;
  readonly #uploaded = { rx: 0, tx: 0 };

  /** Our own sandbox counts only the page's. */
  get countsUploads(): boolean {
    return this.#last !== undefined;
  }

  /** Returns a function to call at the reply. */
  screenshotAsked(): () => void {
    this.#uploading++;
    this.#uploads++;
    return () => void this.#uploading--;
  }

  /** A request cannot be told from an upload that is a hundred times its size, so both are left out. */
  withoutUploads(totals: Counters): Counters {
    if (totals.pending !== undefined) return totals;
    if (this.#last && this.#uploads > 0) {
      const [rx, tx] = [Math.max(0, totals.rx - this.#last.rx), Math.max(0, totals.tx - this.#last.tx)];
      this.#uploaded.tx += tx;
      this.#uploaded.rx += Math.min(rx, Math.round(tx * ECHO_SHARE) + this.#uploads * ECHO_BYTES);
    }
    [this.#last, this.#uploads] = [totals, this.#uploading];
    return { rx: totals.rx - this.#uploaded.rx, tx: totals.tx - this.#uploaded.tx };
  }
}
