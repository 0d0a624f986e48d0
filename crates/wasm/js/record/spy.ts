// Watching another library's calls without changing what they do.

import { runInThisContext } from "node:vm";

export type CallResult = { value: unknown; error?: undefined } | { value?: undefined; error: unknown };
/** Called as the method is. It may return a function, to hear how the method's promise ends. */
export type Observer = (args: unknown[], self: unknown) => void | ((result: CallResult) => void);
type Method = (...args: unknown[]) => unknown;

function wrap(method: Method, observer: Observer): Method {
  return function (this: unknown, ...args) {
    const onEnd = observer(args, this);
    const result = method.apply(this, args);
    if (!onEnd) return result;
    return Promise.resolve(result).then(
      (value) => (onEnd({ value }), value),
      (error: unknown) => {
        onEnd({ error: error ?? "failed" });
        throw error;
      },
    );
  };
}

// Test runners leave `node:` frames out of stack traces, so theirs still point at the user's line.
const wrapUnseen = runInThisContext(`(${wrap.toString()})`, { filename: "node:stillframe" }) as typeof wrap;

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
