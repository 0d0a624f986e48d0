// Tests use the system's browsers, so that Playwright downloads none.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { LaunchOptions } from "@playwright/test";

export function onPath(...names: string[]): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
}

export const chromiumOptions: LaunchOptions = {
  executablePath: process.env.STILLFRAME_CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome"),
  // Only the test's own servers can be reached.
  args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
};

export const firefoxOptions: LaunchOptions = {
  executablePath: process.env.STILLFRAME_FIREFOX ?? onPath("firefox-esr", "firefox"),
  firefoxUserPrefs: { "network.dns.disabled": true },
};
