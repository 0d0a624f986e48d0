// Writes a session folder: an image first, then the line that names it, so a kill loses one line.
// While the disk is full, lines wait in memory, and a frame that cannot be saved becomes a gap.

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
import { FrameStore, sessionLine } from "../core.js";
import { LiveStream } from "./live.js";
import { complain, harmless } from "./spy.js";

const LOST = "the screenshot was lost";

/** A PNG, which may still be downloading, or be lost. */
export type Picture = Uint8Array | Promise<Uint8Array | undefined> | undefined;

/** A line of `session.jsonl`, with pictures where their paths will be. */
export interface Entry {
  type: string;
  image?: Picture;
  before?: Picture;
  [field: string]: unknown;
}

/** An entry whose pictures have arrived. */
type Complete = Entry & { image?: Uint8Array; before?: Uint8Array };

export class SessionWriter {
  readonly path: string;
  readonly #frames = new FrameStore();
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
    const take = async (): Promise<void> => {
      const [image, before, t] = [await entry.image, await entry.before, Number(entry.t)];
      // A step needs the screen as it was before it.
      this.#releaseFrame(entry.type === "action" ? Infinity : t);
      if (entry.type !== "frame") {
        const isLost = entry.type === "poll" && entry.image && !image;
        return this.#store({ ...entry, image, before, error: isLost ? LOST : entry.error });
      }
      if (!image) return;
      for (const line of this.#frames.hold(t, entry.look === true, { ...entry, image })) this.#add(line);
      this.#releaseFrame(t);
    };
    this.#written = this.#written.then(take).catch(complain);
  }

  async close(): Promise<void> {
    await this.#written;
    harmless(() => this.#releaseFrame(Infinity))();
    // Its memory is not the garbage collector's.
    this.#frames.forget();
    this.#flush();
    await this.#live?.close();
  }

  #releaseFrame(now: number): void {
    const frame = this.#frames.release(now) as Complete | undefined;
    if (frame) this.#store(frame);
  }

  #store(entry: Complete): void {
    const [before, image] = [entry.before, entry.image].map((png) => this.#save(png, Number(entry.t)));
    if (entry.type === "frame" && !image) return this.#append({ type: "gap", t: entry.t });
    const error = entry.type === "poll" && entry.image && !image ? LOST : entry.error;
    this.#append({ ...entry, image, before, error });
  }

  #save(png: Uint8Array | undefined, t: number): string | undefined {
    if (!png?.length) return;
    const name = FrameStore.nameOf(png);
    if (this.#saved.has(name)) return name;
    const file = this.#frames.pack(name, png, t);
    try {
      writeFileSync(join(this.path, name), file);
    } catch (error) {
      this.#frames.forget();
      complain(error);
      rmSync(join(this.path, name), { force: true });
      const message = `Some screenshots could not be saved (${(error as NodeJS.ErrnoException).code}).`;
      if (!this.#hasLostImages) this.#append({ type: "warning", t, message });
      this.#hasLostImages = true;
      return;
    }
    this.#saved.add(name);
    this.#live?.send(file);
    return name;
  }

  #append(record: object): void {
    this.#add(sessionLine(JSON.stringify(record)));
  }

  #add(line: string): void {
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
