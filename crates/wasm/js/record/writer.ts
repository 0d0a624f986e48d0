// Writes a session folder: an image first, then the line that names it, so a kill loses one line.

import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { sessionLine } from "../core.js";
import { LiveStream } from "./live.js";
import { complain } from "./spy.js";

/** A PNG, which may still be downloading, or be lost. */
export type Picture = Uint8Array | Promise<Uint8Array | undefined> | undefined;

/** A line of `session.jsonl`, with pictures where their paths will be. */
export interface Entry {
  type: string;
  image?: Picture;
  before?: Picture;
  [field: string]: unknown;
}

export class SessionWriter {
  readonly path: string;
  readonly #saved = new Set<string>();
  readonly #live: LiveStream | undefined;
  #written: Promise<void> = Promise.resolve();

  constructor(parent: string, header: Entry & { name: string; startedAt: string }, live: boolean) {
    if (!existsSync(parent)) {
      mkdirSync(parent, { recursive: true });
      // Screenshots can show secrets, so they stay out of commits.
      writeFileSync(join(parent, ".gitignore"), "*\n");
    }
    const words = header.name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    const time = header.startedAt.replace(/[-:]|\..*/g, "");
    this.path = mkdtempSync(resolve(parent, `${[...words.join("-")].slice(0, 48).join("")}-${time}-`));
    mkdirSync(join(this.path, "frames"));
    this.#live = live ? new LiveStream() : undefined;
    this.#append(header);
  }

  /** Entries keep their order, however long a picture takes. */
  write(entry: Entry): void {
    const saveAndAppend = async (): Promise<void> => {
      const [image, before] = [this.#save(await entry.image), this.#save(await entry.before)];
      if (entry.type === "frame" && !image) return;
      const error =
        entry.type === "poll" && entry.image && !image ? "the screenshot could not be fetched" : entry.error;
      this.#append({ ...entry, image, before, error });
    };
    this.#written = this.#written.then(saveAndAppend).catch(complain);
  }

  async close(): Promise<void> {
    await this.#written;
    await this.#live?.close();
  }

  #save(png: Uint8Array | undefined): string | undefined {
    if (!png?.length) return;
    const name = `frames/${createHash("sha256").update(png).digest("hex").slice(0, 16)}.png`;
    if (!this.#saved.has(name)) {
      writeFileSync(join(this.path, name), png);
      this.#saved.add(name);
      this.#live?.send(png);
    }
    return name;
  }

  #append(record: object): void {
    const line = sessionLine(JSON.stringify(record));
    appendFileSync(join(this.path, "session.jsonl"), line);
    this.#live?.send(line.trimEnd());
  }
}
