#!/usr/bin/env node
// Runs the native program, which this platform's own package carries.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const platformPackage = `@stillframe/${process.platform}-${process.arch}`;

function fail(message: string): never {
  console.error(`stillframe: ${message}`);
  process.exit(2);
}

function findProgram(): string {
  const name = process.platform === "win32" ? "stillframe.exe" : "stillframe";
  try {
    return createRequire(import.meta.url).resolve(`${platformPackage}/${name}`);
  } catch {
    fail(`${platformPackage} is not installed. It carries the program: install it beside stillframe.`);
  }
}

const program = spawn(findProgram(), process.argv.slice(2), {
  stdio: "inherit",
  // So that the commands which it prints start with `npx`.
  env: { ...process.env, STILLFRAME_VIA_NPM: "1" },
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => program.kill(signal));
program.on("error", (error) => fail(error.message));
program.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
