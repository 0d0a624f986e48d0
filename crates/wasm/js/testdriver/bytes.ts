// A hosted sandbox counts the whole machine's bytes, the test's messages and uploads among them.

import type { Counters } from "../screen.js";
import { fieldsOf } from "./client.js";

/** What comes back for an upload: twice the usual share of acknowledgements, a TLS handshake and a reply. */
const ECHO_SHARE = 0.05;
const ECHO_BYTES = 10_000;
/** A message and its reply are smaller than this, each way. */
const LARGEST_MESSAGE = 1000;

/** From the reply to a request for them. */
export function countersOf(reply: unknown): Counters | undefined {
  const { totalBytesReceived: rx, totalBytesSent: tx, pending, newest } = fieldsOf(fieldsOf(reply).out);
  if (typeof rx !== "number" || typeof tx !== "number") return;
  if (typeof pending !== "number") return { rx, tx };
  return typeof newest === "number" ? { rx, tx, pending, newest } : { rx, tx, pending };
}

export class PageBytes {
  #uploading = 0;
  /** Since the last sample: how many uploads have been under way, and how many messages were sent. */
  #uploads = 0;
  #messages = 0;
  /** In all, and how many of them a sample has covered. */
  #sent = 0;
  #covered = 0;
  #last: Counters | undefined;
  /** The least that a message has been seen to take. */
  readonly #message = { rx: LARGEST_MESSAGE, tx: LARGEST_MESSAGE };
  readonly #own = { rx: 0, tx: 0 };

  /** Our own sandbox counts only the page's. */
  get countsUploads(): boolean {
    return this.#last !== undefined;
  }

  /** For a sample, call the result at its reply. It covers the messages before it, and none sent since. */
  messageSent(): () => void {
    const number = ++this.#sent;
    return () => {
      this.#messages += Math.max(0, number - this.#covered);
      this.#covered = Math.max(this.#covered, number);
    };
  }

  /** Returns a function to call at the reply. */
  screenshotAsked(): () => void {
    this.#uploading++;
    this.#uploads++;
    return () => void this.#uploading--;
  }

  ofPage(totals: Counters): Counters {
    if (totals.pending !== undefined) return totals;
    const last = this.#last ?? totals;
    const flow = { rx: Math.max(0, totals.rx - last.rx), tx: Math.max(0, totals.tx - last.tx) };
    if (this.#uploads > 0) {
      // A request cannot be told from an upload that is a hundred times its size, so both are left out.
      this.#own.tx += flow.tx;
      this.#own.rx += Math.min(flow.rx, Math.round(flow.tx * ECHO_SHARE) + this.#uploads * ECHO_BYTES);
    } else if (this.#last && this.#messages > 0) {
      for (const way of ["rx", "tx"] as const) {
        this.#message[way] = Math.min(this.#message[way], Math.floor(flow[way] / this.#messages));
        this.#own[way] += this.#message[way] * this.#messages;
      }
    }
    [this.#last, this.#uploads, this.#messages] = [totals, this.#uploading, 0];
    return { rx: totals.rx - this.#own.rx, tx: totals.tx - this.#own.tx };
  }
}
