// Chromium's repaints, as lossless frames.

import type { CDPSession } from "playwright-core";
import type { Recorder } from "../record/recorder.js";
import { harmless } from "../record/spy.js";
import type { PageScreen } from "./screen.js";

/** At most about thirty frames a second are kept, and always the last of a burst. */
const SHORTEST_FRAME_MS = 30;
/** Chromium drops frames while it is busy, so after a burst it is asked for the screen again. */
const REFRESH_AFTER_MS = 120;

export function fromUnixMs(time: number): number {
  return performance.now() - Math.max(0, Date.now() - time);
}

export async function streamFrames(
  devtools: CDPSession,
  screen: PageScreen,
  recorder: Recorder,
): Promise<void> {
  let newest = { at: -Infinity, data: "", isWritten: true };
  let writtenAt = -Infinity;
  let resolution = screen.resolution();
  let isStopped = false;

  const start = async (): Promise<void> => {
    const [maxWidth, maxHeight] = screen.resolution();
    try {
      await devtools.send("Page.stopScreencast");
      if (!isStopped) await devtools.send("Page.startScreencast", { format: "png", maxWidth, maxHeight });
    } catch {
      // Chromium refuses in the middle of a navigation.
      if (!isStopped) afterBurst.refresh();
    }
  };
  const writeNewest = (): void => {
    if (newest.isWritten) return;
    const { at } = newest;
    const image = Buffer.from(newest.data, "base64");
    if (String(screen.resolution()) !== String(resolution)) {
      resolution = screen.resolution();
      recorder.write({ type: "resize", t: recorder.time(at), resolution });
    }
    recorder.write({ type: "frame", t: recorder.time(at), image });
    newest.isWritten = true;
    writtenAt = at;
  };
  const afterBurst = setTimeout(() => {
    writeNewest();
    void start();
  }, REFRESH_AFTER_MS).unref();

  devtools.on(
    "Page.screencastFrame",
    harmless(({ data, metadata, sessionId }) => {
      devtools.send("Page.screencastFrameAck", { sessionId }).catch(() => {});
      if (isStopped || data === newest.data) return;
      afterBurst.refresh();
      const at = fromUnixMs((metadata.timestamp ?? Infinity) * 1000);
      // Frames are encoded side by side, so a slow one can arrive after its successor.
      if (at < newest.at) return;
      if (at - newest.at >= SHORTEST_FRAME_MS) writeNewest();
      newest = { at, data, isWritten: false };
      if (at - writtenAt >= SHORTEST_FRAME_MS) writeNewest();
    }),
  );
  recorder.onStop.push(() => {
    isStopped = true;
    clearTimeout(afterBurst);
    writeNewest();
    devtools.send("Page.stopScreencast").catch(() => {});
  });
  await start();
}
