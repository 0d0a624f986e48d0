// The native program, which this platform's own package carries.

import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { packageFolder } from "./record/callers.js";

const platformPackage = `@stillframe/${process.platform}-${process.arch}`;

export function findProgram(): string {
  const name = process.platform === "win32" ? "stillframe.exe" : "stillframe";
  try {
    return createRequire(packageFolder).resolve(`${platformPackage}/${name}`);
  } catch {
    throw new Error(
      `${platformPackage} is not installed. It carries the program: install it beside stillframe.`,
    );
  }
}

/** So that the commands which it prints start with `npx`. */
export const programEnv = (): NodeJS.ProcessEnv => ({ ...process.env, STILLFRAME_VIA_NPM: "1" });

/** Gives its output. A finding is no error. */
export function runProgram(...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(findProgram(), args, { env: programEnv(), maxBuffer: 1 << 28 }, (error, stdout, stderr) =>
      !error || error.code === 1 ? resolve(stdout) : reject(new Error(stderr.trim() || error.message)),
    );
  });
}
