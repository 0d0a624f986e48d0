// Watching another library's calls without changing what they do.

import { runInThisContext } from "node:vm";

export type CallResult = { value: unknown; error?: undefined } | { value?: undefined; error: unknown };
/** Called as the method is. It may return a function, to hear how the method or its promise ends. */
export type Observer = (args: unknown[], self: unknown) => void | ((result: CallResult) => void);
type Method = (...args: unknown[]) => unknown;

function wrap(method: Method, observer: Observer): Method {
  return function (this: unknown, ...args) {
    const onEnd = observer(args, this);
    const result = method.apply(this, args) as Promise<unknown> | undefined;
    if (!onEnd) return result;
    if (typeof result?.then !== "function") return (onEnd({ value: result }), result);
    const heard = result.then(
      (value) => (onEnd({ value }), value),
      (error: unknown) => {
        onEnd({ error: error ?? "failed" });
        throw error;
      },
    );
    // A promise with methods of its own cannot be replaced.
    if (Object.keys(result).length === 0) return heard;
    heard.catch(() => {});
    return result;
  };
}

// Test runners and TestDriver pass over such frames, so their stacks still point at the user's line.
const wrapUnseen = runInThisContext(`(${wrap.toString()})`, {
  filename: "node:internal/stillframe",
}) as typeof wrap;

let hasComplained = false;

/** A fault of the recorder's is told once, and never reaches the test. */
export function complain(error: unknown): void {
  if (!hasComplained) console.warn(`stillframe: the recording may be incomplete: ${String(error)}`);
  hasComplained = true;
}

export function harmless<Args extends unknown[], Value>(
  work: (...args: Args) => Value,
): (...args: Args) => Value | undefined {
  return (...args) => {
    try {
      return work(...args);
    } catch (error) {
      complain(error);
    }
  };
}

/** Does nothing where the object has no such method. */
export function spy(object: object | null | undefined, name: string, observer: Observer): void {
  const methods = object as Record<string, unknown> | null | undefined;
  if (typeof methods?.[name] !== "function") return;
  const safeObserver = harmless((args: unknown[], self: unknown) => {
    const onEnd = observer(args, self);
    return onEnd ? harmless(onEnd) : undefined;
  });
  methods[name] = wrapUnseen(methods[name] as Method, safeObserver);
}

/** Spies on a method once, for any number of observers that come and go. */
export function sharedSpy(object: object, name: string): Set<Observer> {
  const observers = new Set<Observer>();
  spy(object, name, (args, self) => {
    const onEnds = [...observers].flatMap((observer) => observer(args, self) ?? []);
    if (onEnds.length > 0) return (result) => onEnds.forEach((onEnd) => onEnd(result));
  });
  return observers;
}

type Finish = () => Promise<void>;

const finishesOf = new WeakMap<object, Set<Finish>>();

/**
 * Has the method that closes an object wait for `finish` first. Returns a function that takes this
 * back, as a browser outlives many recordings.
 */
export function beforeClosing(object: object, name: string, finish: Finish): () => void {
  const methods = object as Record<string, Method | undefined>;
  const close = methods[name];
  const finishes = finishesOf.get(object) ?? new Set();
  if (close && !finishesOf.has(object)) {
    finishesOf.set(object, finishes);
    methods[name] = async (...args) => {
      await Promise.all([...finishes].map((each) => each()));
      return close.apply(object, args);
    };
  }
  finishes.add(finish);
  return () => finishes.delete(finish);
}
