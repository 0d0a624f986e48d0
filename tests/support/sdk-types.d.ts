// The shapes that TestDriver 7's published types give the options which exported code goes into.

interface Options {
  os?: "windows" | "linux";
  cache?: boolean | { thresholds?: { find?: { screen?: number; element?: number }; assert?: number } };
  redraw?:
    | boolean
    | {
        enabled?: boolean;
        thresholds?: { screen?: number | false; network?: boolean };
        screenRedraw?: boolean;
        networkMonitor?: boolean;
      };
}

interface FindOptions {
  timeout?: number;
  cacheKey?: string;
  cache?: { thresholds?: { screen?: number; element?: number } };
}

interface Client {
  find(description: string, options?: FindOptions): Promise<{ found(): boolean }>;
  assert(claim: string, options?: { threshold?: number; cacheKey?: string }): Promise<boolean>;
  click(options: { x: number; y: number }): Promise<void>;
  type(text: string, options?: { delay?: number; secret?: boolean }): Promise<void>;
  scroll(direction?: "up" | "down", options?: { amount?: number }): Promise<void>;
  waitForImage(description: string, timeout?: number): Promise<void>;
  wait(ms?: number): Promise<void>;
  getEmitter(): unknown;
}

export function TestDriver(context: { task: unknown }, options?: Options): Client;
