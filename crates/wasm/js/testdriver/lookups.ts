// A `find` or `findAll`, from its request and the server's reply.

import type { Rect } from "../frame.js";
import { type Fields, fieldsOf } from "./client.js";

export function lookupCommand(path: unknown): "find" | "findAll" | undefined {
  if (path === "find") return "find";
  return String(path).endsWith("/find-all") ? "findAll" : undefined;
}

export function lookupFields(request: Fields, reply: Fields): Fields & { boxes: Rect[] } {
  const elements = Array.isArray(reply.elements)
    ? reply.elements.map(fieldsOf)
    : reply.coordinates
      ? [reply]
      : [];
  return {
    cacheKey: request.cacheKey ?? undefined,
    sent: { screen: request.threshold, element: request.elementSimilarity },
    boxes: elements.flatMap(boxOf),
    passed: elements.length > 0,
    reported: {
      hit: Boolean(reply.cacheHit || reply.cache_hit || reply.cached),
      strategy: reply.cacheStrategy,
      createdAt: reply.cacheCreatedAt,
      diffPercent: reply.cacheDiffPercent,
      imageUrl: reply.cachedImageUrl,
    },
  };
}

/** The SDK's types and its docs write a box differently, and a reply may have none. */
function boxOf(element: Fields): Rect[] {
  const numbers = (value: unknown, names: string): [number, number, number, number] => {
    const [a = NaN, b = NaN, c = NaN, d = NaN] = names
      .split(" ")
      .map((name) => Number(fieldsOf(value)[name] ?? NaN));
    return [a, b, c, d];
  };
  const [x, y, width, height] = numbers(element.boundingBox, "x y width height");
  const [left, top, right, bottom] = numbers(element.boundingBox, "left top right bottom");
  const [cornerX, cornerY, centreX, centreY] = numbers(element.coordinates, "x y centerX centerY");
  const [ownWidth, ownHeight] = numbers(element, "width height");
  const candidates = [
    { x, y, width, height },
    { x: left, y: top, width: right - left, height: bottom - top },
    { x: centreX - ownWidth / 2, y: centreY - ownHeight / 2, width: ownWidth, height: ownHeight },
    { x: cornerX, y: cornerY, width: 2 * (centreX - cornerX), height: 2 * (centreY - cornerY) },
  ];
  return candidates
    .filter((box) => Number.isFinite(box.x + box.y) && box.width > 0 && box.height > 0)
    .slice(0, 1);
}
