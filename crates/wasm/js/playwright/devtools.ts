// A connection of our own to a page in Chromium.

import type { CDPSession, Page } from "playwright-core";
import { unseen } from "./connection.js";

export type DevTools = Pick<CDPSession, "on" | "off" | "send">;

/** Other browsers have none. */
export async function devToolsOf(page: Page): Promise<DevTools | undefined> {
  const session = await unseen(page, () => page.context().newCDPSession(page)).catch(() => undefined);
  return (
    session && {
      on: session.on.bind(session),
      off: session.off.bind(session),
      send: (method, params) => unseen(page, () => session.send(method, params)),
    }
  );
}

export function fromUnixMs(time: number): number {
  return performance.now() - Math.max(0, Date.now() - time);
}
