// Records a page, and the popups and tabs that the test goes on to.

import type { Page } from "playwright-core";
import type { Recorder, Subject } from "../record/recorder.js";
import { type CallResult, complain, harmless } from "../record/spy.js";
import { Calls } from "./calls.js";
import { type Message, connectionOf, onMessage } from "./connection.js";
import { FrameStream } from "./frames.js";
import { hearInputs } from "./inputs.js";
import { screenOf } from "./screen.js";
import { holdBackIfAsked } from "./slow.js";
import type { SeenRequest } from "./traffic.js";

const SCREENSHOTS = ["screenshot", "expectScreenshot"];

/** A page whose recording was stopped is not taken up again. */
const everRecorded = new WeakSet<Page>();

export function subjectOf(page: Page): Subject {
  // Before anything is written: without it, typed text could not be kept out.
  connectionOf(page);
  const screen = screenOf(page);
  const isSized = screen.resolution()[0] > 0;
  return {
    screen,
    header: {
      producer: "stillframe/playwright",
      os: process.platform,
      ...(isSized ? {} : { resolution: screen.measured }),
    },
    isReachable: () => !page.isClosed(),
  };
}

export class Watcher {
  readonly #calls: Calls;
  readonly #streams = new Map<Page, FrameStream>();
  /** Tabs that the test has opened, and not used yet. It may still record them itself. */
  readonly #newTabs = new WeakSet<Page>();
  readonly #detach: (() => unknown)[] = [];

  constructor(
    private readonly page: Page,
    private readonly recorder: Recorder,
  ) {
    this.#calls = new Calls(recorder);
  }

  attach(): void {
    const { page, recorder } = this;
    const onTab = (tab: Page): void => void this.#newTabs.add(tab);
    page.context().on("page", onTab);
    this.#detach.push(
      () => page.context().off("page", onTab),
      onMessage(page, (message) => this.#onMessage(message)),
    );
    this.#watch(page, recorder);
    recorder.test?.onStep?.((step) => (this.#calls.isOver ? undefined : this.#calls.onStep(step)));
  }

  #onMessage(message: Message): void | ((reply: CallResult) => void) {
    const { page, method, params } = message;
    // Also what is typed into other contexts, such as a sign-in window.
    const { value, text, key, promptText } = params;
    if (typeof (value ?? text ?? key ?? promptText) === "string")
      this.recorder.secrets.playwrightCall(method, JSON.stringify({ value, text, key, promptText }));

    if (page && !message.isInternal && this.#newTabs.has(page)) this.#follow(page);
    // Only Playwright Test is known to run one test at a time.
    const isOurs = this.recorder.test?.runner === "playwright" || message.context === this.page.context();
    const onReply = isOurs ? this.#calls.onMessage(message) : undefined;
    const resume = page && SCREENSHOTS.includes(method) ? this.#streams.get(page)?.pause() : undefined;
    if (onReply || resume) return (reply) => (resume?.(), onReply?.(reply));
  }

  #follow(page: Page): void {
    if (!everRecorded.has(page) && !page.isClosed())
      this.#watch(page, this.recorder.follower(subjectOf(page)));
  }

  #watch(page: Page, recorder: Recorder): void {
    everRecorded.add(page);
    const browser = page.context().browser();
    // Other browsers have no lossless stream, and are sampled.
    recorder.isStreaming = (browser?.browserType().name() ?? "chromium") === "chromium";
    this.#calls.writeTo(page, recorder);
    recordTraffic(page, recorder);
    holdBackIfAsked(page);
    this.#stream(page, recorder).catch((error: unknown) => page.isClosed() || complain(error));

    for (const closable of [page, page.context(), browser]) {
      if (closable) recorder.finishBefore(closable, "close");
    }
    const [onClose, onPopup] = [() => void recorder.close(), harmless((popup: Page) => this.#follow(popup))];
    page.on("close", onClose).on("popup", onPopup);
    recorder.onStop.push(() => {
      page.off("close", onClose).off("popup", onPopup);
      this.#streams.delete(page);
      if (this.#calls.isOver) for (const detach of this.#detach) detach();
    });
  }

  async #stream(page: Page, recorder: Recorder): Promise<void> {
    const screen = screenOf(page);
    const [devtools] = await Promise.all([screen.devtools, screen.measured]);
    if (!devtools || recorder.hasEnded) return void (recorder.isStreaming = false);
    const hearing = hearInputs(devtools, (landing) => this.#calls.onLanding(page, landing));
    recorder.onStop.push(
      () =>
        void hearing.then(
          (stopHearing) => stopHearing(),
          () => {},
        ),
    );
    const stream = new FrameStream(devtools, screen, recorder, recorder.options.frameMs ?? 200);
    this.#streams.set(page, stream);
    await Promise.all([hearing, stream.start()]);
  }
}

function recordTraffic(page: Page, recorder: Recorder): void {
  const { traffic } = screenOf(page);
  const write = ({ t, answeredAt, end, url, ...rest }: SeenRequest): void =>
    recorder.write({
      type: "request",
      t: recorder.time(t),
      answeredAt: answeredAt && recorder.time(answeredAt),
      end: end && recorder.time(end),
      url: recorder.secrets.scrubAddress(url),
      ...rest,
    });
  traffic.onChange = (counters, ended) => {
    recorder.traffic(counters);
    ended.forEach(write);
  };
  recorder.traffic(traffic.counters());
  recorder.onStop.push(() => {
    traffic.onChange = undefined;
    traffic.unended().forEach(write);
  });
}
