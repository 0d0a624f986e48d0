// All that a test types, through whichever page, frame, locator or handle.

import type { Page } from "playwright-core";
import type { Secrets } from "../core.js";
import { spy } from "../record/spy.js";
import { oneEach } from "../screen.js";

/** Every call to the browser goes through this method. It is no part of Playwright's public API. */
const SEND = "sendMessageToServer";

export function connectionOf(page: Page): object {
  const connection = (page as { _connection?: Record<string, unknown> })._connection;
  if (typeof connection?.[SEND] !== "function")
    throw new Error("this version of Playwright cannot be recorded");
  return connection;
}

const listenersOf = oneEach((connection: object) => {
  const listeners = new Set<Secrets>();
  const asText = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
  spy(connection, SEND, ([, method, params]) => {
    const { value, text, key } = (params ?? {}) as Record<string, unknown>;
    for (const secrets of listeners)
      secrets.playwrightCall(String(method), asText(value), asText(text), asText(key));
  });
  return listeners;
});

/** Also of what is typed into other pages, such as a sign-in popup. Returns a function that ends this. */
export function reportTyping(page: Page, secrets: Secrets): () => void {
  const listeners = listenersOf(connectionOf(page));
  listeners.add(secrets);
  return () => listeners.delete(secrets);
}
