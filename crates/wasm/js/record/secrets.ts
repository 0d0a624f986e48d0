// Typed text and credentials are never given to the session. This keeps them out of the free text
// that is: descriptions, labels and error messages.

import { stripVTControlCharacters } from "node:util";

/** Anything shorter occurs in every sentence, and tells nothing. */
const SHORTEST_SECRET = 3;
const LONGEST_TEXT = 500;
const SHORTCUT_KEYS = /^(ctrl|control|controlormeta|alt|option|meta|command|cmd|win|super)/i;

export class Secrets {
  readonly #standIns = new Map<string, string>();

  /** Each text gets its own number, so descriptions that differed still do. */
  typed(text: unknown): void {
    this.#hide(String(text ?? "").trim(), `[typed ${this.#standIns.size + 1}]`);
  }

  credential(text: unknown): void {
    if (typeof text === "string") this.#hide(text, "[secret]");
  }

  #hide(text: string, standIn: string): void {
    if (text.length >= SHORTEST_SECRET && !this.#standIns.has(text)) this.#standIns.set(text, standIn);
  }

  scrub(text: string): string {
    let clean = stripVTControlCharacters(text);
    if (this.#standIns.size > 0) {
      const longestFirst = [...this.#standIns.keys()].sort((a, b) => b.length - a.length);
      const any = new RegExp(longestFirst.map((secret) => secret.replace(/\W/g, "\\$&")).join("|"), "g");
      clean = clean.replace(any, (secret) => this.#standIns.get(secret) ?? "");
    }
    return clean
      .slice(0, 10 * LONGEST_TEXT)
      .replace(/(\w:\/\/)(?:[^\s/]*@)?([^\s?#;"']*)[^\s"']*/g, "$1$2")
      .replace(/\b(Bearer|Basic) [\w.~+/=-]{8,}/g, "$1 [secret]")
      .replace(/[\w+=-]{24,}/g, (word) => (/\d/.test(word) ? "[secret]" : word))
      .slice(0, LONGEST_TEXT)
      .toWellFormed();
  }
}

/** Names a shortcut or a special key. Keys that would type something are typed text. */
export function keysLabel(keys: unknown): string | undefined {
  const names = [keys].flat().map(String);
  const typesText = (name: string): boolean => [...name].length < 2 || /^(Key|Digit|Numpad)\w$/.test(name);
  const isShortcut = names.some((name) => SHORTCUT_KEYS.test(name));
  return isShortcut || !names.some(typesText) ? names.join("+") : undefined;
}
