// A Playwright page's actions, as a session's steps.

import type { CDPSession, Locator, Page } from "playwright-core";
import { Secrets } from "../core.js";
import { callerLocations } from "../record/callers.js";
import type { Recorder } from "../record/recorder.js";
import { type Observer, spy } from "../record/spy.js";
import { fromUnixMs } from "./frames.js";

const ON_ELEMENTS =
  "click dblclick tap hover check uncheck setChecked fill type pressSequentially press selectOption setInputFiles dragTo dragAndDrop".split(
    " ",
  );
const NAVIGATIONS = ["goto", "reload", "goBack", "goForward"];
const TYPING = ["fill", "type", "pressSequentially", "insertText"];
/** TestDriver's names, where it has the same step. */
const COMMANDS: Record<string, string | undefined> = { press: "pressKeys", wheel: "scroll", move: "hover" };

const WORLD = "stillframe";
const INPUT_LISTENER = `for (const type of ["pointerdown", "keydown", "input", "wheel"])
  addEventListener(type, () => stillframeInput(String(Date.now())), { capture: true, passive: true })`;

const stepsOfPage = new WeakMap<Page, Steps>();
const watchedPrototypes = new WeakSet<object>();

export class Steps {
  /** The call that is running. One that it makes in turn is no step of its own. */
  #running: { began: number; inputAt?: number } | undefined;

  constructor(
    private readonly page: Page,
    private readonly recorder: Recorder,
  ) {}

  attach(): void {
    const { page } = this;
    stepsOfPage.set(page, this);
    for (const name of ON_ELEMENTS)
      spy(page, name, ([selector, value]) => this.#onCall(name, String(selector), value));
    for (const name of NAVIGATIONS)
      spy(page, name, ([url]) =>
        this.#onCall(name, typeof url === "string" ? this.recorder.secrets.scrubAddress(url) : undefined),
      );
    for (const name of ["type", "insertText", "press"])
      spy(page.keyboard, name, ([value]) => this.#onCall(name, undefined, value));
    for (const name of ["click", "dblclick", "move", "wheel"])
      spy(page.mouse, name, (args) => this.#onCall(name, args.slice(0, 2).join(", ")));
    spy(page, "screenshot", () => this.#onCall("screenshot"));

    // Locators are made all the time, so their class is watched, once for all pages.
    const prototype = Object.getPrototypeOf(page.locator("html")) as object;
    if (watchedPrototypes.has(prototype)) return;
    watchedPrototypes.add(prototype);
    for (const name of [...ON_ELEMENTS, "screenshot"]) {
      spy(prototype, name, ([value], locator) => {
        const steps = stepsOfPage.get((locator as Locator).page());
        return steps && steps.#onCall(name, String(locator), value);
      });
    }
  }

  /**
   * A call first waits for its element, so its input can come much later than its start. This
   * listens for the input from a JavaScript world that the page cannot see.
   */
  async timeInputs(devtools: CDPSession): Promise<void> {
    devtools.on("Runtime.bindingCalled", ({ payload }) => {
      if (this.#running) this.#running.inputAt ??= Math.max(this.#running.began, fromUnixMs(Number(payload)));
    });
    await Promise.all([
      devtools.send("Page.enable"),
      devtools.send("Runtime.enable"),
      devtools.send("Runtime.addBinding", { name: "stillframeInput", executionContextName: WORLD }),
      devtools.send("Page.addScriptToEvaluateOnNewDocument", {
        source: INPUT_LISTENER,
        worldName: WORLD,
        runImmediately: true,
      }),
    ]);
  }

  #onCall(name: string, target?: string, value?: unknown): ReturnType<Observer> {
    const { recorder } = this;
    if (this.#running) return;
    const call: { began: number; inputAt?: number } = (this.#running = { began: performance.now() });
    const command = TYPING.includes(name) ? "type" : (COMMANDS[name] ?? name);
    const label = (name === "press" ? Secrets.keyLabel(String(value)) : undefined) ?? target;
    const location = callerLocations()[0];
    return ({ error }) => {
      this.#running = undefined;
      recorder.commandEnded(error);
      if (error !== undefined) return;
      if (name === "screenshot") {
        // It looks at the screen and changes nothing, like an assertion with its cache off.
        const description = recorder.scrub(`screenshot of ${target ?? "the page"}`);
        const sent = { screen: -1 };
        return recorder.write({
          type: "lookup",
          t: recorder.time(),
          command: "assert",
          description,
          location,
          sent,
        });
      }
      recorder.action({
        t: recorder.time(),
        inputAt: recorder.time(call.inputAt ?? call.began),
        command,
        label,
        location,
      });
    };
  }
}
