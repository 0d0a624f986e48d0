// Holds one request back when `stillframe slow` asks, so that a race is lost in every run.

import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page, Request, Route } from "playwright-core";
import { complain } from "../record/spy.js";
import { unseen } from "./connection.js";

interface Order {
  method: string;
  /** A part that is `*` stands for any. */
  path: string;
  nth: number;
  ms: number;
  /** The file that hears of each page, and of each request that is held. */
  tally: string;
}

export function holdBackIfAsked(page: Page): void {
  if (!process.env.STILLFRAME_SLOW) return;
  const { method, path, nth, ms, tally } = JSON.parse(process.env.STILLFRAME_SLOW) as Order;
  const wanted = path.split("/");
  const hasPath = ({ pathname }: URL): boolean => {
    const parts = pathname.split("/");
    return parts.length === wanted.length && wanted.every((part, at) => part === "*" || part === parts[at]);
  };
  let [count, chosen]: [number, Request?] = [0];
  // A route never hears of a redirect's request, which a recording counts.
  page.on("request", (request) => {
    if (request.method() === method && hasPath(new URL(request.url())) && ++count === nth) chosen = request;
  });
  const hold = async (route: Route): Promise<void> => {
    if (route.request() === chosen) {
      appendFileSync(tally, "held\n");
      await sleep(ms, undefined, { ref: false });
    }
    // The page may have given it up by now.
    await unseen(page, () => route.fallback()).catch(() => {});
  };
  appendFileSync(tally, "page\n");
  unseen(page, () => page.route(hasPath, hold)).catch(complain);
}
