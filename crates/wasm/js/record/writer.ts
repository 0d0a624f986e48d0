// Writes a session folder: an image first, then the line that names it, so a kill loses one line.
// While the disk is full, lines wait in memory, and a frame that cannot be saved becomes a gap.

import { createHash } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { sessionLine } from "../core.js";
import { LiveStream } from "./live.js";
import { complain, harmless } from "./spy.js";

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
  /** The bytes of whole lines in the file, and the lines that are to follow them. */
  #length = 0;
  #unwritten = "";
  #hasLostImages = false;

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
    if (header.resolution instanceof Promise)
      this.#written = header.resolution.then((resolution: unknown) =>
        this.#append({ ...header, resolution }),
      );
    else this.#append(header);
  }

  /** Entries keep their order, however long a picture takes. */
  write(entry: Entry): void {
    const saveAndAppend = async (): Promise<void> => {
      const [shot, earlier] = [await entry.image, await entry.before];
      const [image, before] = [this.#save(shot, entry.t), this.#save(earlier, entry.t)];
      if (entry.type === "frame" && !image) return shot && this.#append({ type: "gap", t: entry.t });
      const error = entry.type === "poll" && entry.image && !image ? "the screenshot was lost" : entry.error;
      this.#append({ ...entry, image, before, error });
    };
    this.#written = this.#written.then(saveAndAppend).catch(complain);
  }

  async close(): Promise<void> {
    await this.#written;
    this.#flush();
    await this.#live?.close();
  }

  #save(png: Uint8Array | undefined, t: unknown): string | undefined {
    if (!png?.length) return;
    const name = `frames/${createHash("sha256").update(png).digest("hex").slice(0, 16)}.png`;
    if (this.#saved.has(name)) return name;
    try {
      writeFileSync(join(this.path, name), png);
    } catch (error) {
      complain(error);
      rmSync(join(this.path, name), { force: true });
      const message = `Some screenshots could not be saved (${(error as NodeJS.ErrnoException).code}).`;
      if (!this.#hasLostImages) this.#append({ type: "warning", t, message });
      this.#hasLostImages = true;
      return;
    }
    this.#saved.add(name);
    this.#live?.send(png);
    return name;
  }

  #append(record: object): void {
    const line = sessionLine(JSON.stringify(record));
    this.#live?.send(line.trimEnd());
    this.#unwritten += line;
    this.#flush();
  }

  #flush(): void {
    const file = join(this.path, "session.jsonl");
    try {
      appendFileSync(file, this.#unwritten);
      this.#length += Buffer.byteLength(this.#unwritten);
      this.#unwritten = "";
    } catch (error) {
      complain(error);
      // Half a line may have fitted.
      harmless(() => truncateSync(file, this.#length))();
    }
  }
}
