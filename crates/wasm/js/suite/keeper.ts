// One run of a suite that learns: what it recalls, what it teaches, and which recordings stay.

import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Memory, memoryFile } from "../core.js";
import { runProgram } from "../program.js";
import type { Keeper, RecordOptions } from "../record/recorder.js";
import type { SettleOptions } from "../settle.js";
import { Shelf } from "./shelf.js";

export interface SuiteOptions extends RecordOptions {
  /** Where each test's learned waits are. Default: `$STILLFRAME_LEARNED`, else `stillframe-waits`. */
  learned?: string;
  /** Whether passing runs add to them. Default: true. */
  learn?: boolean;
  /** Past this size, the suite's own oldest recordings are removed. Default: 1000. */
  keepMegabytes?: number;
  /** For every wait. */
  settle?: SettleOptions;
}

const warned = new Set<string>();

function warnOnce(error: unknown): void {
  const message = `stillframe: ${(error as Error).message.replace(/^stillframe: /, "")}`;
  if (warned.size < warned.add(message).size) console.warn(message);
}

export class RunKeeper implements Keeper {
  shelf: Shelf | undefined;
  readonly #learned: string;
  readonly #memories: Memory[] = [];
  #isRetry = false;

  /** A test that runs in several `variant`s, such as browsers, has a memory for each. */
  constructor(
    private readonly options: SuiteOptions,
    private readonly variant = "",
  ) {
    const folder = options.learned ?? process.env.STILLFRAME_LEARNED ?? "stillframe-waits";
    this.#learned = resolve(folder, variant.replace(/[^\p{L}\p{N}_-]+/gu, "-"));
  }

  started({ path, name, test, attempt = 1, page = 1 }: Parameters<Keeper["started"]>[0]): Memory | undefined {
    const fileOf = (page: number): string => memoryFile(name, test?.file, test?.name, page);
    this.shelf ??= new Shelf(path, `${this.variant}/${fileOf(1)}`);
    this.shelf.add(path);
    this.#isRetry = attempt > 1;
    const file = join(this.#learned, fileOf(page));
    try {
      if (existsSync(file))
        return this.#memories[this.#memories.push(new Memory(readFileSync(file, "utf8"))) - 1];
    } catch (error) {
      warnOnce(
        new Error(`cannot use ${file}. Delete it to learn that test anew: ${(error as Error).message}`),
      );
    }
  }

  async ended({ hasFailed, hasNews }: Parameters<Keeper["ended"]>[0]): Promise<void> {
    for (const memory of this.#memories) memory.free();
    const { learn = true, keepMegabytes = 1000 } = this.options;
    if (!this.shelf) return;
    // A failed run teaches nothing, but can show that a lesson is wrong.
    if (learn && (hasFailed ? this.#memories.length > 0 : hasNews))
      await runProgram("learn", "--output", this.#learned, "--", ...this.shelf.paths).catch(warnOnce);
    this.shelf.finish(!hasFailed && !this.#isRetry, keepMegabytes * 1e6);
  }
}
