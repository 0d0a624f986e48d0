// The recordings that a learning suite has made, and so may remove.
//
// Each has an empty file in `.kept` whose name says all that is needed, so that workers share no file and
// one listing reads them all. A recording without one is never touched.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** A run that has not ended after this long was killed. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;
const TAG = /^(\d+)_([\da-f]+)_(running|passed|kept)_(\d+)_([^.].*)$/;

interface Tag {
  name: string;
  startedAt: number;
  test: string;
  state: string;
  bytes: number;
  session: string;
}

function bytesOf(session: string): number {
  const files = readdirSync(session, { recursive: true, encoding: "utf8" });
  return files.reduce((sum, file) => sum + statSync(join(session, file)).size, 0);
}

/** For the sessions of one run. */
export class Shelf {
  readonly paths: string[] = [];
  readonly #startedAt = Date.now();
  readonly #test: string;
  readonly #folder: string;

  constructor(firstPath: string, test: string) {
    this.#test = createHash("sha256").update(test).digest("hex").slice(0, 12);
    this.#folder = join(dirname(firstPath), ".kept");
    mkdirSync(this.#folder, { recursive: true });
  }

  add(path: string): void {
    this.paths.push(path);
    writeFileSync(this.#tagOf(path, "running", 0), "");
  }

  /** The sessions of the test's last run that passed at once. */
  lastPassing(): string[] {
    const passed = this.#tags().filter(({ test, state }) => test === this.#test && state === "passed");
    return passed.filter((tag) => tag.startedAt === passed.at(-1)?.startedAt).map((tag) => this.#pathOf(tag));
  }

  /** A run that passed at once replaces the test's last such. Past the limit, the oldest of all go. */
  finish(hasPassedAtOnce: boolean, limitBytes: number): void {
    for (const path of this.paths) {
      const state = hasPassedAtOnce ? "passed" : "kept";
      renameSync(this.#tagOf(path, "running", 0), this.#tagOf(path, state, bytesOf(path)));
    }
    const tags = this.#tags();
    const isReplaced = (tag: Tag): boolean =>
      hasPassedAtOnce && tag.test === this.#test && tag.state === "passed" && tag.startedAt < this.#startedAt;
    let total = tags.filter((tag) => !isReplaced(tag)).reduce((sum, { bytes }) => sum + bytes, 0);
    for (const tag of tags) {
      const isOwn = this.paths.includes(this.#pathOf(tag));
      const isOver = tag.state === "running" ? Date.now() - tag.startedAt > ABANDONED_MS : total > limitBytes;
      if (isOwn || !(isReplaced(tag) || isOver)) continue;
      if (!isReplaced(tag)) total -= tag.bytes;
      rmSync(this.#pathOf(tag), { recursive: true, force: true });
      rmSync(join(this.#folder, tag.name), { force: true });
    }
  }

  #tagOf(path: string, state: string, bytes: number): string {
    return join(this.#folder, [this.#startedAt, this.#test, state, bytes, basename(path)].join("_"));
  }

  #pathOf({ session }: Tag): string {
    return join(dirname(this.#folder), session);
  }

  /** The oldest first. */
  #tags(): Tag[] {
    const tags = readdirSync(this.#folder).flatMap((name) => {
      const [, startedAt, test = "", state = "", bytes, session] = TAG.exec(name) ?? [];
      return session
        ? [{ name, startedAt: Number(startedAt), test, state, bytes: Number(bytes), session }]
        : [];
    });
    return tags.sort((a, b) => a.startedAt - b.startedAt);
  }
}
