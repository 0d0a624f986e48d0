#!/usr/bin/env node
// Runs the native program.

import { spawn } from "node:child_process";
import { constants } from "node:os";
import { findProgram, programEnv } from "./program.js";

function fail(error: unknown): never {
  console.error(`stillframe: ${(error as Error).message}`);
  process.exit(2);
}

try {
  const program = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit", env: programEnv() });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.on(signal, () => program.kill(signal));
  program.on("error", fail);
  program.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
} catch (error) {
  fail(error);
}
