// Exported code, pasted as its comments say and compiled under `tsc --strict`.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./stillframe.ts";

/** Point it at `lib/vitest/hooks.d.ts` in the `testdriverai` package to use the SDK's own types. */
const sdkTypes = process.env.STILLFRAME_SDK_TYPES ?? join(import.meta.dirname, "sdk-types.d.ts");

const SURROUNDINGS = `import { TestDriver } from "sdk";
  declare const page: import("playwright-core").Page;
  const testdriver = TestDriver({ task: {} });`;

/** The user's own calls, with a constant of the snippet spread into their options. */
function usesOf(name: string, value: string): string {
  if (name.startsWith("client")) return `TestDriver({ task: {} }, { os: "linux", ...${name} });`;
  if (value.includes("threshold:")) return `await testdriver.assert("a", { cacheKey: "k", ...${name} });`;
  if (name.startsWith("cache")) return `await testdriver.find("a", { cacheKey: "k", ...${name} });`;
  return `await testdriver.type("a", { secret: true, ...${name} });
    await testdriver.scroll("down", { amount: 5, ...${name} });
    await testdriver.click({ x: 1, y: 2, ...${name} });`;
}

/** What the compiler says, which is nothing where all is well. */
export function typeErrors(snippets: string[]): string {
  const folder = mkdtempSync(join(root, "target/snippets-"));
  for (const [index, code] of snippets.entries()) {
    const uses = [...code.matchAll(/^const (\w+) = (.*)/gm)].map(([, name = "", value = ""]) =>
      usesOf(name, value),
    );
    writeFileSync(join(folder, `${index}.ts`), [SURROUNDINGS, code, ...uses].join("\n"));
  }
  const compilerOptions = { paths: { sdk: [sdkTypes], "stillframe/*": ["../npm/*"] } };
  const config = { extends: "../../tsconfig.json", compilerOptions, include: ["*.ts"] };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));
  const { stdout, stderr } = spawnSync(join(root, "node_modules/.bin/tsc"), ["-p", folder], {
    encoding: "utf8",
  });
  rmSync(folder, { recursive: true });
  return stdout + stderr;
}

/** Runs a snippet that has no constants, with the user's own line moved into each `settle`. */
export function runPasted(code: string, scope: Record<string, unknown>, ownLine = ""): Promise<unknown> {
  const body = code.replace(/^import .*/, "").replaceAll("// Your own line, unchanged.", ownLine);
  return new Function(...Object.keys(scope), `return (async () => { ${body}\n })()`)(...Object.values(scope));
}
