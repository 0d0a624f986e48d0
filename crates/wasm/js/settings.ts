import type { Rect } from "./frame.js";

/** As the tuner exports them. Times are in milliseconds, and every field has a default. */
export interface Settings {
  /** Default: `steady`. */
  rule?: "steady" | "testdriver";
  screen?: boolean;
  network?: boolean;
  /** Parts of the screen that the wait does not look at. */
  ignore?: Rect[];
  steady?: {
    /** How long the screen must be still after its last change. */
    quietMs?: number;
    /** How long to wait for a first change. */
    giveUpMs?: number;
    /** How long a still skeleton or blank page holds the wait. */
    placeholderMs?: number;
    /** How long a request that is only inferred from byte counters holds the wait. */
    requestMs?: number;
    /** Changes of fewer pixels do not count. */
    minPixels?: number;
    intervalMs?: number;
    timeoutMs?: number;
  };
  /** The constants of TestDriver's own rule. */
  testdriver?: {
    scale?: number;
    pixelThreshold?: number;
    changePercent?: number;
    stablePercent?: number;
    stableZ?: number;
    networkZ?: number;
    screenWindow?: number;
    networkWindow?: number;
    intervalMs?: number;
    timeoutMs?: number;
    hoverTimeoutMs?: number;
    focusTimeoutMs?: number;
  };
  /** What differs for single steps, each named by the `file:line` of its `settle` call. */
  steps?: {
    step: string;
    rule?: "steady" | "testdriver";
    screen?: boolean;
    network?: boolean;
    quietMs?: number;
    giveUpMs?: number;
    timeoutMs?: number;
  }[];
}
