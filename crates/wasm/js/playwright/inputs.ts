// When and where an input really landed. A call first waits for its element, so that can be much later
// than its start. It is heard from a JavaScript world that the page cannot see.

import type { Rect } from "../frame.js";
import { harmless } from "../record/spy.js";
import { type DevTools, fromUnixMs } from "./devtools.js";

export interface Landing {
  /** By `performance.now()`. */
  at: number;
  /** Whether it is the first sign of this command. */
  isOf(command: string): boolean;
  point?: { x: number; y: number };
  box?: Rect;
}

const COMMANDS_OF_EVENT: Record<string, RegExp> = {
  pointerdown: /lick$|check$|^(tap|mouseDown|dragAndDrop)$/,
  pointerup: /^mouseUp$/,
  pointermove: /^hover$/,
  wheel: /^scroll$/,
  keydown: /^(type|pressKeys|keyDown)$/,
  input: /^(type|selectOption|setInputFiles)$/,
};

const WORLD = "stillframe";
// A frame of another site cannot tell where it is on the screen.
const LISTENER = `if (!globalThis.isListening) for (const type of ${JSON.stringify(Object.keys(COMMANDS_OF_EVENT))})
  addEventListener(type, (event) => {
    const time = Date.now();
    let [left, top, view] = [0, 0, window];
    for (let frame; (frame = view.frameElement); view = view.parent) {
      const { x, y } = frame.getBoundingClientRect();
      [left, top] = [left + x + frame.clientLeft, top + y + frame.clientTop];
    }
    const { x, y, width, height } = event.composedPath()[0].getBoundingClientRect?.() ?? {};
    const point = "clientX" in event ? { x: left + event.clientX, y: top + event.clientY } : undefined;
    const place = view === window.top && { point, box: { x: left + x, y: top + y, width, height } };
    stillframeInput(JSON.stringify({ type, time, ...place }));
  }, { capture: true, passive: true });
  globalThis.isListening = true`;

/** Returns a function that ends this. */
export async function hearInputs(
  devtools: DevTools,
  landed: (landing: Landing) => void,
): Promise<() => void> {
  const onCall = harmless(({ payload }: { payload: string }) => {
    const { type, time, ...place } = JSON.parse(payload) as { type: string; time: number };
    landed({
      at: fromUnixMs(time),
      isOf: (command) => COMMANDS_OF_EVENT[type]?.test(command) ?? false,
      ...place,
    });
  });
  devtools.on("Runtime.bindingCalled", onCall);
  const [{ identifier }] = await Promise.all([
    devtools.send("Page.addScriptToEvaluateOnNewDocument", {
      source: LISTENER,
      worldName: WORLD,
      runImmediately: true,
    }),
    devtools.send("Page.enable"),
    devtools.send("Runtime.enable"),
    devtools.send("Runtime.addBinding", { name: "stillframeInput", executionContextName: WORLD }),
  ]);
  return () => {
    devtools.off("Runtime.bindingCalled", onCall);
    devtools.send("Page.removeScriptToEvaluateOnNewDocument", { identifier }).catch(() => {});
  };
}
