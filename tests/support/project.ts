// The packed tarballs, installed in an empty folder as a user would install them.

import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root } from "./stillframe.ts";

export interface Run {
  cwd: string;
  code: number | string;
  output: string;
  sessions(): string[];
}

/** Returns its folder. */
export function installProject(): string {
  const project = mkdtempSync(join(tmpdir(), "stillframe-project-"));
  writeFileSync(join(project, "package.json"), "{}");
  const npm = (...args: string[]): string =>
    execFileSync("npm", [...args, "--offline", "--no-audit", "--loglevel=error"], {
      cwd: project,
      encoding: "utf8",
    });
  // No registry is asked: the one dependency is packed from this checkout too.
  const ws = npm("pack", "--ignore-scripts", join(root, "node_modules/ws")).trim();
  const tarballs = readdirSync(join(root, "target/tarballs")).map((name) =>
    join(root, "target/tarballs", name),
  );
  npm("install", ws, ...tarballs);
  npm("ci");
  for (const tool of ["@playwright", "playwright-core", "vitest"])
    symlinkSync(join(root, "node_modules", tool), join(project, "node_modules", tool));
  return project;
}

/** Writes the files into a folder of a project, and runs one of this checkout's tools there. */
export function runTool(
  cwd: string,
  files: Record<string, string>,
  [tool = "", ...args]: string[],
  inspectors = cwd,
): Promise<Run> {
  mkdirSync(cwd, { recursive: true });
  for (const [file, text] of Object.entries(files)) writeFileSync(join(cwd, file), text);
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    NO_COLOR: "1",
    STILLFRAME_INSPECTORS: inspectors,
  };
  const sessions = (): string[] =>
    readdirSync(join(cwd, ".stillframe"))
      .filter((name) => !name.startsWith("."))
      .map((name) => join(cwd, ".stillframe", name));
  return new Promise((resolve) => {
    execFile(join(root, "node_modules/.bin", tool), args, { cwd, env }, (error, stdout, stderr) =>
      resolve({ cwd, code: error?.code ?? 0, output: stdout + stderr, sessions }),
    );
  });
}
