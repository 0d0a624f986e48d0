// The one place through which every call to the browser goes. None of it is Playwright's public API.

import type { Page } from "playwright-core";
import type { StackFrame } from "../record/callers.js";
import { type CallResult, sharedSpy } from "../record/spy.js";
import { oneEach } from "../screen.js";

const SEND = "sendMessageToServer";

/** A page, a frame, a handle or anything else that calls are made on. */
interface Owner {
  _type: string;
  _parent?: Owner;
  page?(): Page | null;
}

export interface Message {
  class: string;
  method: string;
  params: Record<string, unknown>;
  /** None for a call on a context. */
  page: Page | undefined;
  context: unknown;
  /** Whether Playwright sent it for its own ends. */
  isInternal: boolean;
  title?: string;
  frames?: StackFrame[];
  /** The runner's step that it belongs to. */
  stepId?: string;
  timeout?: number;
}

type Details = Pick<Message, "title" | "frames" | "stepId" | "timeout"> & {
  internal?: boolean;
  callId?: string;
};

export function connectionOf(page: Page): object {
  const connection = (page as { _connection?: Record<string, unknown> })._connection;
  if (typeof connection?.[SEND] !== "function")
    throw new Error("this version of Playwright cannot be recorded");
  return connection;
}

const observersOf = oneEach((connection: object) => sharedSpy(connection, SEND));

/** Of all pages. The observer may return a function, to hear the reply. Returns a function that ends this. */
export function onMessage(
  page: Page,
  observer: (message: Message) => void | ((reply: CallResult) => void),
): () => void {
  const observers = observersOf(connectionOf(page));
  const observe = (args: unknown[]): ReturnType<typeof observer> => observer(messageOf(args));
  observers.add(observe);
  return () => observers.delete(observe);
}

function messageOf([owner, method, params, ...rest]: unknown[]): Message {
  // In older versions, the details come one by one.
  const [first, frames, stepId] = rest;
  const details = (
    typeof first === "object" ? first : { title: first, frames, stepId, internal: !first }
  ) as Details;
  const page = pageOf(owner as Owner);
  return {
    class: (owner as Owner)._type,
    method: String(method),
    params: Object(params) as Message["params"],
    page,
    context: page?.context() ?? owner,
    isInternal: details.internal === true,
    title: details.title,
    frames: details.frames,
    stepId: details.callId ?? details.stepId,
    timeout: details.timeout,
  };
}

function pageOf(owner: Owner | undefined): Page | undefined {
  if (!owner || owner._type === "Page") return owner as Page | undefined;
  return owner.page?.() ?? pageOf(owner._parent);
}

/** Keeps our own calls out of the recording, and out of the user's report and trace. */
export function unseen<Value>(page: Page, work: () => Promise<Value>): Promise<Value> {
  const owner = page as { _wrapApiCall?(call: typeof work, options: object): Promise<Value> };
  return owner._wrapApiCall?.(work, { internal: true }) ?? work();
}
