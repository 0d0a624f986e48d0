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

/** A recorder's view of one wait. It takes no looks of its own until the wait has ended. */
export interface WaitLog {
  /** The last of these is the baseline. */
  lookedBefore(look: Look): void;
  /** The action returned. */
  started(at: number): void;
  polled(look: Look): void;
  ended(): void;
}

export interface WaitRecorder {
  logWait(settings: object, location: string | undefined): WaitLog;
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
}

/** Makes one value for each key, and keeps it as long as the key lives. */
export function oneEach<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new WeakMap<Key, Value>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as Value;
  };
}
