import type { Memory } from "./core.js";

/** Running byte totals. */
export interface Counters {
  rx: number;
  tx: number;
  /** Requests in flight, where they can be counted. */
  pending?: number;
  /** Which of them was sent last, counting all requests from 1. */
  newest?: number;
}

/** What one look at the screen and the network saw. */
export interface Look {
  /** When the screen answered, by `performance.now()`. */
  at: number;
  image?: Uint8Array;
  network?: Counters;
  /** When the counters did, which are asked first. */
  networkAt?: number;
}

/** A screenshot that has been taken. */
export interface Shot {
  /** A PNG, JPEG or WebP, which may have to be downloaded. */
  image(): Uint8Array | Promise<Uint8Array>;
}

/** The latest input of a recording. */
export interface PastStep {
  id: string;
  command: string;
  label?: string;
  /** How many earlier steps had the same command and label. */
  turn: number;
  /** When it returned, by `performance.now()`. */
  at: number;
  /** The screen before its input, where the recorder has it. */
  before?: Look;
}

/** A recorder's view of one wait. It takes no looks of its own until the wait has ended. */
export interface WaitLog {
  /** The last of these is the baseline. */
  lookedBefore(look: Look): void;
  /** The action returned. Gives the step that the wait is for. */
  acted(at: number): PastStep | undefined;
  /** With what it recalls of that step, as JSON. */
  started(lesson: string | undefined): void;
  polled(look: Look): void;
  ended(isAsLearned: boolean): void;
}

export interface WaitRecorder {
  /** With `past`, the wait is for a step that has been written already. */
  logWait(settings: object, location: string | undefined, past?: PastStep): WaitLog;
  readonly latestStep: PastStep | undefined;
  /** What passing runs of its test have taught, where it learns. */
  readonly memory: Memory | undefined;
}

/** Anything that can be looked at. */
export interface Screen {
  screenshot(): Promise<Shot>;
  /** Whether it is gone for good. */
  isClosed?(): boolean;
  network?(): Promise<Counters | undefined>;
  /** The size that boxes refer to, which a screenshot may differ from. */
  resolution?(): [number, number];
  recorder?: WaitRecorder;
  /** How many waits are running on it. */
  waits?: number;
}

/** Makes one value for each key, and keeps it as long as the key lives. */
export function oneEach<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new WeakMap<Key, Value>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as Value;
  };
}
