// Node-RED's editor, as a real app, and a test of it that never sleeps.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Page, expect } from "@playwright/test";
import { root } from "../tests/support/stillframe.ts";

const VERSION = "4.1.0";
const SETTINGS = {
  uiHost: "127.0.0.1",
  uiPort: 0,
  telemetry: { enabled: false },
  editorTheme: { tours: false, palette: { catalogues: [] } },
};
const FLOW = [
  { id: "tab", type: "tab", label: "Orders" },
  { id: "a", z: "tab", type: "inject", x: 150, y: 100, payloadType: "date", wires: [["b"]] },
  { id: "b", z: "tab", type: "function", x: 350, y: 100, func: "return msg;", outputs: 1, wires: [["c"]] },
  { id: "c", z: "tab", type: "debug", x: 550, y: 100, active: true, tosidebar: true, wires: [] },
];

export async function startNodeRed(): Promise<{ address: string; stop(): Promise<void> }> {
  const prefix = join(root, "target/node-red");
  const program = join(prefix, "node_modules/node-red/red.js");
  if (!existsSync(program))
    execFileSync("npm", [
      "install",
      "--prefix",
      prefix,
      "--ignore-scripts",
      "--no-audit",
      `node-red@${VERSION}`,
    ]);
  const home = mkdtempSync(join(tmpdir(), "stillframe-node-red-"));
  writeFileSync(join(home, "settings.js"), `module.exports = ${JSON.stringify(SETTINGS)};`);
  writeFileSync(join(home, "flows.json"), JSON.stringify(FLOW));
  const server = spawn(process.execPath, [program, "--userDir", home, "flows.json"]);
  const address = await new Promise<string>((resolve, reject) => {
    server.stdout.on("data", (text) => /running at (\S+)/.exec(String(text))?.slice(1).forEach(resolve));
    server.on("exit", () => reject(new Error("Node-RED did not start")));
  });
  const stop = async (): Promise<void> => {
    await Promise.all([once(server, "exit"), server.kill()]);
    rmSync(home, { recursive: true });
  };
  return { address, stop };
}

export async function editFlow(page: Page, address: string): Promise<void> {
  await page.goto(address);
  await expect(page.locator("#b")).toBeVisible({ timeout: 20_000 });
  await expect(page.locator("#red-ui-loading-progress")).toBeHidden();
  await page.locator("#red-ui-tab-debug-link-button").click();
  for (const [index, node] of ["c", "b", "a"].entries()) {
    await page.locator("#a .red-ui-flow-node-button-button").click({ position: { x: 6, y: 8 } });
    await expect(page.locator(".red-ui-debug-msg")).toHaveCount(index + 1);
    await page.locator(`#${node}`).dblclick();
    await page.locator("#node-input-name").fill("Audit");
    await page.getByRole("button", { name: "Cancel" }).click();
    await page.locator(".red-ui-tray").waitFor({ state: "detached" });
  }
  await page.getByPlaceholder("filter nodes").pressSequentially("http");
  await page.locator(".red-ui-palette-node[data-palette-type=inject]").waitFor({ state: "hidden" });
}
