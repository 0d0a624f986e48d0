// The parts of TestDriver's client that are used.

import type { VitestContext } from "../record/runner.js";

/** A client of the `testdriverai` package. */
export interface TestDriverClient {
  getEmitter(): unknown;
}

export type Fields = Record<string, unknown>;

/** Each input calls `start` before it, and `wait` after it. */
export interface Redraw {
  start(options?: { enabled?: boolean }): Promise<unknown>;
  wait(timeoutMs: number): Promise<unknown>;
}

/** What it has beyond its published types. */
export interface Client {
  getEmitter(): { on(event: string, listener: (data: unknown) => void): unknown };
  ready?(): Promise<void>;
  connected?: boolean;
  os?: string;
  resolution?: string | [number, number];
  options?: Fields;
  config?: { TD_API_ROOT?: string; TD_API_KEY?: string };
  sandbox: {
    send(message: Fields, timeout?: number): Promise<unknown>;
    apiRoot?: string;
    apiKey?: string;
    /** The requests that await their replies, by id. */
    ps?: Record<string, { message?: Fields } | undefined>;
    _ably?: { connection?: { state?: string } } | null;
  };
  agent?: { redraw?: Redraw };
  system?: object;
  apiClient?: object;
  commands?: object | null;
  _cacheExplicitlyDisabled?: boolean;
  __vitestContext?: { context?: VitestContext };
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

/** Just the redraw and cache options. The rest may hold keys, or anything at all. */
export function settingsIn(options: unknown): Fields | undefined {
  const settings = Object.entries(fieldsOf(options)).filter(([name]) =>
    /^(redraw|cache(?!Hit)|threshold|timeout)/.test(name),
  );
  return settings.length > 0 ? Object.fromEntries(settings) : undefined;
}
