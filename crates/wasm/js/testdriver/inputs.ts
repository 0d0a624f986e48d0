// An input, from the request that carries it to the sandbox.

import type { Secrets } from "../core.js";
import type { Rect } from "../frame.js";
import type { Fields } from "./client.js";

const COMMAND_OF_REQUEST: Record<string, string | undefined> = {
  leftClick: "click",
  rightClick: "rightClick",
  middleClick: "middleClick",
  doubleClick: "doubleClick",
  mousePress: "mouseDown",
  mouseRelease: "mouseUp",
  moveMouse: "hover",
  write: "type",
  press: "pressKeys",
  scroll: "scroll",
  "commands.focus-application": "focusApplication",
  "commands.run": "exec",
};

export interface Input {
  command: string;
  label?: string;
  point?: { x: number; y: number };
  box?: Rect;
}

export function commandOf(request: Fields): string | undefined {
  return COMMAND_OF_REQUEST[String(request.type)];
}

/** `found` are the boxes of the latest lookup. Typed text and scripts get no label, and are told to `secrets`. */
export function inputOf(command: string, request: Fields, found: Rect[], secrets: Secrets): Input {
  const { prompt, x, y, text, keys, direction, name } = request;
  if (command === "type" || command === "exec") {
    secrets.typed(String(text ?? request.command ?? ""));
    return { command };
  }
  if (command === "pressKeys") return { command, label: secrets.pressed([keys].flat().map(String)) };
  const point = typeof x === "number" && typeof y === "number" ? { x, y } : undefined;
  const label = prompt ?? direction ?? name ?? (point && `${point.x}, ${point.y}`);
  const isUnder = (box: Rect): boolean =>
    point !== undefined &&
    point.x >= box.x &&
    point.x <= box.x + box.width &&
    point.y >= box.y &&
    point.y <= box.y + box.height;
  const box = prompt === undefined ? undefined : found.find(isUnder);
  return { command, label: typeof label === "string" ? secrets.scrub(label) : undefined, point, box };
}
