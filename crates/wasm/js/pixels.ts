// Comparing frames, and searching them.

import * as core from "./core.js";
import { type Frame, type Rect, frameOf, pixelsOf, whole } from "./frame.js";

export interface DiffOptions {
  /** The colour distance that a pixel must pass to count, from 0 to 1. Default 0.1. */
  threshold?: number;
  /** Count the pixels that look like anti-aliasing too. */
  includeAA?: boolean;
  /** Pixels in these boxes never count. */
  ignore?: Rect[];
}

type Color = [red: number, green: number, blue: number];

/** The drawing options of pixelmatch. */
export interface DiffStyle {
  /** How strongly the first frame shows behind the differences. Default 0.1. */
  alpha?: number;
  aaColor?: Color;
  diffColor?: Color;
  /** For pixels that became darker. */
  diffColorAlt?: Color;
  /** Draw the counted pixels alone, on a transparent background. */
  diffMask?: boolean;
}

export interface DiffResult {
  pixels: number;
  /** Of all pixels, from 0 to 1. */
  share: number;
  /** The box around the counted pixels, or null if there are none. */
  bounds: Rect | null;
}

/** The top-left corner of a place, and its score from -1 to 1. */
export interface Match {
  x: number;
  y: number;
  score: number;
}

/** Counts the pixels that differ, exactly as pixelmatch 7.1 does. */
export function diff(a: Frame, b: Frame, options?: DiffOptions): DiffResult {
  return JSON.parse(core.diff(pixelsOf(a), pixelsOf(b), optionsJson(options))) as DiffResult;
}

/** Draws the differences, exactly as pixelmatch 7.1 does. */
export function diffImage(a: Frame, b: Frame, options?: DiffOptions & DiffStyle): Frame {
  return frameOf(core.diffImage(pixelsOf(a), pixelsOf(b), optionsJson(options)));
}

/** The best place for the crop on the whole screen, by OpenCV's `TM_CCOEFF_NORMED`. */
export function locate(screen: Frame, crop: Frame): Match {
  return JSON.parse(core.locate(pixelsOf(screen), pixelsOf(crop))) as Match;
}

/** The crop's score with its top-left corner at one place. */
export function scoreAt(screen: Frame, crop: Frame, { x, y }: { x: number; y: number }): number {
  return core.scoreAt(pixelsOf(screen), pixelsOf(crop), whole(x, "x"), whole(y, "y"));
}

function optionsJson(options: DiffOptions | undefined): string {
  const threshold = options?.threshold;
  if (threshold !== undefined && !Number.isFinite(threshold)) {
    throw new RangeError(`the threshold is ${String(threshold)}; give a number from 0 to 1`);
  }
  return JSON.stringify(options ?? {});
}
