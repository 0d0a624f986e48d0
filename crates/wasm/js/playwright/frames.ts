// Chromium's repaints, as lossless frames.
//
// Chromium copies out every repaint for as long as it streams, wanted or not, and that slows the page.
// So in lasting motion the stream is switched off between frames.

import { hasShapeOf } from "../core.js";
import type { Recorder } from "../record/recorder.js";
import { harmless } from "../record/spy.js";
import type { Look } from "../screen.js";
import { type DevTools, fromUnixMs } from "./devtools.js";
import type { PageScreen } from "./screen.js";

/** This many repaints in a row are all kept, which is enough for a change that is not animated. */
const BURST_FRAMES = 3;
/** Chromium drops frames while it is busy, so after a burst it is asked for the screen again. */
const REFRESH_AFTER_MS = 120;
/** After a screenshot, the page gets its size back within this time. */
const RESTORED_MS = 500;
const PNG_WIDTH_AT = 16;

interface Repaint {
  data: string;
  sessionId: number;
  metadata: { timestamp?: number; deviceWidth: number; deviceHeight: number };
}

export class FrameStream {
  #newest = { at: -Infinity, data: "" };
  #resolution: [number, number];
  /** Each frame moves it on by `frameMs`. The stream is off while it is a whole burst ahead. */
  #paidUntil = -Infinity;
  /** Since when repaints have gone unseen. */
  #offSince: number | undefined;
  #restartedAt = -Infinity;
  #pauses = 0;
  #resumedAt = -Infinity;
  #restart: NodeJS.Timeout | undefined;
  #isStopped = false;

  constructor(
    private readonly devtools: DevTools,
    private readonly screen: PageScreen,
    private readonly recorder: Recorder,
    private readonly frameMs: number,
  ) {
    this.#resolution = screen.resolution();
    const onRepaint = harmless((repaint: Repaint) => {
      this.#onRepaint(repaint);
      // Last, so that no further frame is encoded for a stream that has just gone off.
      devtools.send("Page.screencastFrameAck", { sessionId: repaint.sessionId }).catch(() => {});
    });
    devtools.on("Page.screencastFrame", onRepaint);
    recorder.waits.onLastLook = (look) => this.#fillIn(look);
    recorder.onStop.push(() => {
      this.#isStopped = true;
      this.#writeGap();
      this.#switchOff();
      devtools.off("Page.screencastFrame", onRepaint);
    });
  }

  /** The first frame is the screen as it is. */
  async start(): Promise<void> {
    if (this.#isStopped || this.#pauses > 0) return;
    this.#switchOff();
    this.#restartedAt = performance.now();
    // Should the screen turn out to differ, a repaint was dropped at some time since the last frame.
    if (this.#newest.data) this.#offSince ??= this.#newest.at;
    const [maxWidth, maxHeight] = this.screen.resolution();
    // Chromium refuses in the middle of a navigation.
    await this.devtools
      .send("Page.startScreencast", { format: "png", maxWidth, maxHeight })
      .catch(() => this.#startIn(REFRESH_AFTER_MS));
  }

  /** For a screenshot, Playwright may resize the page, mask it and stop its animations. */
  pause(): () => void {
    this.#pauses++;
    this.#offSince ??= performance.now();
    this.#switchOff();
    return () => {
      this.#pauses--;
      this.#resumedAt = performance.now();
      void this.start();
    };
  }

  #switchOff(): void {
    clearTimeout(this.#restart);
    this.devtools.send("Page.stopScreencast").catch(() => {});
  }

  #startIn(ms: number): void {
    clearTimeout(this.#restart);
    if (!this.#isStopped) this.#restart = setTimeout(() => void this.start(), ms).unref();
  }

  #onRepaint({ data, metadata }: Repaint): void {
    const at = fromUnixMs((metadata.timestamp ?? Infinity) * 1000);
    // One that was on its way when the stream went off is followed by a newer one anyway.
    if (this.#pauses > 0 || this.#restartedAt < (this.#offSince ?? -Infinity)) return;
    if (data === this.#newest.data) return void (this.#offSince = undefined);
    const image = Buffer.from(data, "base64");
    // Frames are encoded side by side, so a slow one can arrive after its successor.
    const isStale = at < Math.max(this.#newest.at, this.#resumedAt);
    const isStaged = at < this.#resumedAt + RESTORED_MS && !hasShapeOf(image, ...this.#resolution);
    this.#startIn(REFRESH_AFTER_MS);
    if (isStale || isStaged) return;

    this.screen.windowSize = [Math.round(metadata.deviceWidth), Math.round(metadata.deviceHeight)];
    this.#newest = { at, data };
    this.#writeFrame(at, image);
    this.#restIfSpent(at);
  }

  /** A learned wait can see its ready screen, and the test act again, before the stream shows it. */
  #fillIn({ at, image }: Look): void {
    const width = image && new DataView(image.buffer, image.byteOffset).getUint32(PNG_WIDTH_AT);
    if (!image || width !== this.#resolution[0] || at <= this.#newest.at) return;
    const wasOff = this.#offSince !== undefined;
    this.#newest = { at, data: "" };
    this.#writeFrame(at, image);
    if (wasOff) void this.start();
  }

  #restIfSpent(at: number): void {
    const { frameMs } = this;
    this.#paidUntil = Math.min(Math.max(this.#paidUntil, at) + frameMs, at + BURST_FRAMES * frameMs);
    const restMs = this.#paidUntil - (BURST_FRAMES - 1) * frameMs - performance.now();
    if (restMs <= 0) return;
    this.#offSince = Math.max(at, this.#restartedAt + 1);
    this.#switchOff();
    this.#startIn(restMs);
  }

  #writeGap(): void {
    if (this.#offSince !== undefined)
      this.recorder.write({ type: "gap", t: this.recorder.time(this.#offSince) });
    this.#offSince = undefined;
  }

  #writeFrame(at: number, image: Uint8Array): void {
    const { recorder } = this;
    const [t, resolution] = [recorder.time(at), this.screen.resolution()];
    this.#writeGap();
    if (String(resolution) !== String(this.#resolution)) recorder.write({ type: "resize", t, resolution });
    recorder.write({ type: "frame", t, image });
    recorder.steps.saw(at, image);
    this.#resolution = resolution;
  }
}
