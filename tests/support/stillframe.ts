// Starts the real program.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../..");
export const program = process.env.STILLFRAME_BIN ?? join(root, "target/debug/stillframe");
export const corpus = process.env.STILLFRAME_CORPUS ?? join(root, "tests/fixtures/corpus");

export interface Stillframe {
  /** The inspector's address, as printed. */
  url: string;
  origin: string;
  token: string;
  /** The demo app's address. */
  demo: string;
  /** The sandbox's address, whether or not one is running. */
  sandbox: string;
  /** Give it to a recorder as STILLFRAME_INSPECTORS, and it streams to this program alone. */
  inspectors: string;
  process: ChildProcess;
  stop(): Promise<void>;
}

/** `args` are as on the command line: `[]`, `["sandbox"]` or paths. */
export async function startStillframe(args: string[] = [], env: NodeJS.ProcessEnv = {}): Promise<Stillframe> {
  return watchStart([program, ...args], { env });
}

/** The server alone, for its demo app or its relay. */
export function startWithoutChromium(): Promise<Stillframe> {
  return startStillframe([], { STILLFRAME_CHROMIUM: "no-such-browser" });
}

export async function watchStart(
  [command = program, ...args]: string[],
  { env = {}, cwd }: { env?: NodeJS.ProcessEnv; cwd?: string },
): Promise<Stillframe> {
  const inspectors = mkdtempSync(join(tmpdir(), "stillframe-inspectors-"));
  const child = spawn(command, [...args, "--no-open", ...(args.includes("--port") ? [] : ["--port", "0"])], {
    cwd,
    env: { ...process.env, STILLFRAME_INSPECTORS: inspectors, ...env },
  });
  const url = await new Promise<string>((found, failed) => {
    let said = "";
    child.stderr.on("data", (text: Buffer) => (said += text.toString()));
    child.stdout.on("data", (text: Buffer) => {
      const address = /Inspector: (\S+)/.exec(text.toString())?.[1];
      if (address) found(address);
    });
    child.on("error", failed);
    child.on("close", (code) => failed(new Error(`stillframe exited with ${code}: ${said}`)));
  });
  const { origin, host, searchParams } = new URL(url);
  const token = searchParams.get("token") ?? "";
  return {
    url,
    origin,
    token,
    demo: `${origin}/demo/`,
    sandbox: `ws://${host}/api/sandbox?token=${token}`,
    inspectors,
    process: child,
    async stop() {
      if (child.kill()) await once(child, "exit");
      rmSync(inspectors, { recursive: true, force: true });
    },
  };
}
