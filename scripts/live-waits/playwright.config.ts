// Times one test of Node-RED under each kind of wait. After `cargo xtask build`, run `npm run live-waits`.

import { defineConfig } from "@playwright/test";
import { chromiumOptions } from "../../tests/support/browsers.ts";

const runs = Number(process.env.STILLFRAME_RUNS ?? 20);

export default defineConfig({
  globalSetup: "./setup.ts",
  reporter: "./totals.ts",
  outputDir: "../../target/live-waits/results",
  workers: 1,
  timeout: 120_000,
  use: { launchOptions: chromiumOptions, viewport: { width: 1366, height: 768 } },
  projects: ["perfect", "learned", "testdriver", "steady"].map((name) => ({
    name,
    grep: new RegExp(`@${name}`),
    repeatEach: runs + Number(name === "learned"),
  })),
});
