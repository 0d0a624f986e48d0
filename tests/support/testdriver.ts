// A stand-in for TestDriver's client, with the surface that a recorder can reach, on our sandbox.
// Where TestDriver's server would ask a model, it asks the demo app's DOM.

import { EventEmitter } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Frame, type Rect } from "stillframe";
import { buttons } from "./demo.ts";
import { type Switches, withRedraw } from "./redraw.ts";
import { Runner } from "./runner.ts";
import { SandboxClient, type Traffic } from "./sandbox.ts";
import { SIGNATURE, type Uploads } from "./uploads.ts";

type Fields = Record<string, unknown>;
type Redraw = boolean | { enabled?: boolean; screenRedraw?: boolean; networkMonitor?: boolean };
type CommandOptions = { redraw?: Redraw; prompt?: string };

type Click = { x: number; y: number; action?: keyof typeof CLICKS } & CommandOptions;

const CLICKS = { click: "leftClick", "right-click": "rightClick", "double-click": "doubleClick" };

export interface Options {
  redraw?: Redraw;
  cacheKey?: string;
  apiKey?: string;
  /** Pixels around each element's box, as a model draws them loosely. */
  margin?: number;
  /** With it, the sandbox behaves as a hosted one. */
  uploads?: Uploads;
}

interface OwnRedraw {
  start(options: { enabled?: boolean }): Promise<void>;
  wait(timeoutMs: number): Promise<void>;
}

export interface Found {
  found(): boolean;
  click(): Promise<void>;
}

const SELECTORS: Record<string, string | undefined> = {
  ...Object.fromEntries(Object.keys(buttons).map((name) => [`the ${name} button`, `#${name}`])),
  "the Edit button of the first order": "#orders[data-shows=rows] .row button",
  "an Edit button": "#orders[data-shows=rows] .row button",
  "the orders are listed": "#orders[data-shows=rows] .row",
  "the sales chart": "#chart",
};

export class StandInClient {
  readonly os = "linux";
  readonly resolution = "1366x768";
  readonly config: Fields;
  connected = false;
  commands: ReturnType<StandInClient["createCommands"]> | null = null;
  /** The way to the page that is not the SDK's, so a recorder does not see it. */
  page!: SandboxClient;
  runner!: Runner;
  readonly #emitter = new EventEmitter();
  readonly #temporary = mkdtempSync(join(tmpdir(), "stillframe-stand-in-"));
  readonly #seen = new Set<unknown>();
  #files = 0;
  #messages = 0;

  constructor(readonly options: Options = {}) {
    this.config = { TD_API_KEY: options.apiKey, TD_API_ROOT: options.uploads?.apiRoot };
  }

  readonly sandbox = {
    ps: {} as Record<string, { message: Fields } | undefined>,
    send: async (message: Fields): Promise<Fields> => {
      const id = (message.requestId = `request-${++this.#messages}`);
      const awaited = (this.sandbox.ps[id] = { message });
      try {
        return await this.runner.answer(message);
      } catch (error) {
        if (awaited.message.type !== "output") this.#emitter.emit("error:sandbox", String(error));
        throw error;
      } finally {
        delete this.sandbox.ps[id];
      }
    },
  };

  readonly system = {
    captureScreenImage: () => this.sandbox.send({ type: "system.screenshot" }),
    captureScreenPNG: async (scale: number): Promise<string> => {
      const { base64, s3Key } = await this.sandbox.send({ type: "system.screenshot" });
      const frame = Frame.decode(
        (await this.options.uploads?.get(String(s3Key))) ?? Buffer.from(String(base64), "base64"),
      );
      const path = join(this.#temporary, `${++this.#files}.png`);
      writeFileSync(path, frame.shrink(Math.floor(1366 * scale), Math.floor(768 * scale)).png());
      return path;
    },
  };

  /** The SDK's own wait is `withRedraw`, unless something has put its own here. */
  readonly agent: { redraw: Partial<OwnRedraw> } = { redraw: {} };

  readonly apiClient = {
    req: async (path: string, request: Fields): Promise<Fields> => {
      const { margin = 0 } = this.options;
      const elements = (await this.#boxesOf(String(request.element))).map(({ x, y, width, height }) => ({
        coordinates: { x: x + width / 2, y: y + height / 2 },
        boundingBox: {
          left: x - margin,
          top: y - margin,
          right: x + width + margin,
          bottom: y + height + margin,
        },
      }));
      const cached = this.#wasAskedBefore(request.element);
      if (path !== "find") return { elements, cached };
      const hit = {
        cacheHit: true,
        cacheStrategy: "exact",
        cachedImageUrl: `https://cache.invalid/1.png?sig=${SIGNATURE}`,
      };
      return { ...elements[0], ...(cached ? hit : {}) };
    },
  };

  getEmitter(): EventEmitter {
    return this.#emitter;
  }

  /** Opens the demo app with a query such as `delay=300`. */
  async connect(sandbox: string, query = ""): Promise<this> {
    this.page = await SandboxClient.connect(sandbox);
    this.runner = new Runner(this.page, this.options.uploads);
    await this.page.openDemo(query);
    this.agent.redraw = {};
    this.commands = this.createCommands();
    this.connected = true;
    return this;
  }

  async disconnect(): Promise<void> {
    this.connected = false;
    this.page.close();
    rmSync(this.#temporary, { recursive: true, force: true });
  }

  /** Like the SDK's, its promise can be clicked at once. */
  find(element: string): Promise<Found> & Pick<Found, "click"> {
    const finding = this.#find(element);
    return Object.assign(finding, { click: () => finding.then((found) => found.click()) });
  }

  async #find(element: string): Promise<Found> {
    const { coordinates } = await this.#ask("find", element, { elementSimilarity: 0.8 });
    return {
      found: () => coordinates !== undefined,
      click: async () => {
        if (!coordinates) throw new Error(`Element "${element}" not found.`);
        await this.commands?.click({ ...(coordinates as { x: number; y: number }), prompt: element });
      },
    };
  }

  async findAll(element: string): Promise<unknown> {
    return (await this.#ask("/api/v7.0.0/testdriver/find-all", element, {})).elements;
  }

  async assert(claim: string): Promise<unknown> {
    return this.commands?.assert(claim, { threshold: 0.05, cacheKey: this.options.cacheKey });
  }

  async extract(description: string): Promise<number> {
    await this.system.captureScreenImage();
    return (await this.#boxesOf(description)).length;
  }

  async waitForText(text: string, timeout = 5000): Promise<void> {
    await this.agent.redraw.start?.({});
    for (const began = performance.now(); performance.now() - began < timeout; await sleep(300)) {
      await this.system.captureScreenImage();
      if ((await this.#boxesOf(text)).length > 0) return;
    }
    throw new Error(`Timed out waiting for "${text}"`);
  }

  async waitForImage(description: string, timeout = 10_000): Promise<void> {
    await this.waitForText(description, timeout);
  }

  async wait(ms: number): Promise<void> {
    await sleep(ms);
  }

  async exec(_language: string, command: string): Promise<void> {
    await this.sandbox.send({ type: "commands.run", command });
  }

  /** It only tells which frame of the stack the SDK would name in an automatic screenshot. */
  hover(): string | undefined {
    const frames = new Error().stack?.split("\n").slice(2);
    return frames?.find((frame) => !/node_modules|node:internal/.test(frame));
  }

  async click(options: Click): Promise<void> {
    await this.commands?.click(options);
  }

  async type(text: string, options: CommandOptions = {}): Promise<void> {
    await this.commands?.type(text, options);
  }

  async pressKeys(keys: string[], options: CommandOptions = {}): Promise<void> {
    await this.commands?.["press-keys"](keys, options);
  }

  createCommands() {
    return {
      click: ({ redraw, action = "click", ...where }: Click) =>
        this.#act({ type: CLICKS[action], ...where }, redraw),
      type: (text: string, { redraw }: CommandOptions) => this.#act({ type: "write", text }, redraw),
      "press-keys": (keys: string[], { redraw }: CommandOptions) =>
        this.#act({ type: "press", keys }, redraw),
      assert: async (claim: string, sent: Fields): Promise<true> => {
        await this.system.captureScreenImage();
        const holds = (await this.#boxesOf(claim)).length > 0;
        this.#emitter.emit("log:narration", sent.cacheKey && this.#wasAskedBefore(claim) ? "⚡ cached" : "");
        if (!holds) throw new Error(`AI Assertion failed: ${claim}`);
        return true;
      },
    };
  }

  async #act(message: Fields, own: Redraw | undefined): Promise<void> {
    const { start, wait } = this.agent.redraw;
    if (start && wait) {
      await start(typeof own === "object" ? own : { enabled: own });
      await this.sandbox.send(message);
      return wait(5000);
    }
    const redraw = typeof own === "object" ? own : this.options.redraw;
    const {
      enabled = true,
      screenRedraw = true,
      networkMonitor = false,
    } = typeof redraw === "object" ? redraw : { enabled: !!redraw };
    const switches: Switches = { enabled, screen: screenRedraw, network: networkMonitor };
    const world = {
      capture: () => this.system.captureScreenPNG(0.25),
      traffic: async () => (await this.sandbox.send({ type: "system.network" })).out as Traffic,
      emit: (event: string, data: object) => void this.#emitter.emit(event, data),
    };
    return withRedraw(world, switches, 5000, () => this.sandbox.send(message));
  }

  async #ask(path: string, element: string, extra: Fields): Promise<Fields> {
    const image = await this.system.captureScreenImage();
    return this.apiClient.req(path, {
      element,
      ...image,
      threshold: 0.05,
      cacheKey: this.options.cacheKey,
      ...extra,
    });
  }

  #boxesOf(description: string): Promise<Rect[]> {
    const selector = JSON.stringify(SELECTORS[description] ?? "nothing");
    return this.page.evaluate(
      `[...document.querySelectorAll(${selector})].map((it) => it.getBoundingClientRect().toJSON())`,
    );
  }

  #wasAskedBefore(description: unknown): boolean {
    return this.#seen.size === this.#seen.add(description).size;
  }
}
