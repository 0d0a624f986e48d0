import { resolve } from "node:path";
import { defineConfig } from "vitest/config";

const built = resolve(import.meta.dirname, "target/npm");

export default defineConfig({
  resolve: {
    alias: [
      { find: /^stillframe$/, replacement: `${built}/index.js` },
      { find: /^stillframe\/(\w+)$/, replacement: `${built}/$1.js` },
    ],
  },
  test: {
    include: ["tests/node/*.test.{js,ts}"],
    // The built package runs as Node would run it, untransformed.
    server: { deps: { external: [/target\/npm\//] } },
    // Most tests drive a real browser in real time, which a busy machine would disturb.
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000 } },
  },
});
