import { defineConfig } from "@playwright/test";
import { chromiumOptions, firefoxOptions } from "./tests/support/browsers.ts";

export default defineConfig({
  testDir: "tests",
  testMatch: "**/*.spec.{js,ts}",
  // Live tests run in real time, which a busy machine would disturb.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: { viewport: { width: 1280, height: 720 }, screenshot: "only-on-failure" },
  projects: [
    { name: "chromium", use: { browserName: "chromium", launchOptions: chromiumOptions } },
    // This channel drives a stock Firefox, over WebDriver BiDi.
    {
      name: "firefox",
      grep: /@firefox/,
      use: { browserName: "firefox", channel: "moz-firefox", launchOptions: firefoxOptions },
    },
  ],
});
