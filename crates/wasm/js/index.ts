export { Frame, type Rect } from "./frame.js";
export { diff, diffImage, locate, scoreAt } from "./pixels.js";
export type { DiffOptions, DiffResult, DiffStyle, Match } from "./pixels.js";
export { type Screenshot, type SettleOptions, type Settled, settle } from "./settle.js";
export type { Settings } from "./core.js";
