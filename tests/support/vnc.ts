// A real TigerVNC desktop behind websockify, on the loopback address.

import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Desktop {
  /** websockify's own address. */
  socket: string;
  /** The address that its noVNC page would have. */
  page: string;
  password: string;
  /** Opens a window of one colour, such as `#d03020`, at an X geometry such as `300x200+40+40`. */
  showWindow(colour: string, geometry?: string): void;
  /** To a mode that TigerVNC knows, such as `640x480`. */
  resize(size: string): void;
  stop(): Promise<void>;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Waits until the program says something that matches. */
function heard(
  program: ChildProcessWithoutNullStreams,
  stream: "stdout" | "stderr",
  pattern: RegExp,
): Promise<string> {
  return new Promise((resolve, reject) => {
    let said = "";
    program[stream].on("data", (text: Buffer) => pattern.test((said += text.toString())) && resolve(said));
    program.on("error", reject);
    program.on("exit", () => reject(new Error(`${program.spawnfile} exited: ${said}`)));
  });
}

/** The screen is 800x600 and black. With a token, websockify lets in only those who have it. */
export async function startDesktop({ token }: { token?: string } = {}): Promise<Desktop> {
  const folder = mkdtempSync(join(tmpdir(), "stillframe-vnc-"));
  const password = "letmein";
  writeFileSync(join(folder, "password"), execFileSync("tigervncpasswd", ["-f"], { input: `${password}\n` }));
  const programs: ChildProcessWithoutNullStreams[] = [];
  const env = { ...process.env };
  const start = (line: string): ChildProcessWithoutNullStreams => {
    const [command = "", ...args] = line.split(" ");
    const program = spawn(command, args, { cwd: folder, env });
    programs.unshift(program);
    return program;
  };

  const vncPort = await freePort();
  const login = "-SecurityTypes VncAuth -PasswordFile password";
  const server = start(
    `Xtigervnc -displayfd 1 -geometry 800x600 -localhost -nolisten tcp -rfbport ${vncPort} ${login}`,
  );
  server.stderr.resume();
  env.DISPLAY = `:${(await heard(server, "stdout", /\d+\n/)).trim()}`;

  const host = `127.0.0.1:${await freePort()}`;
  writeFileSync(join(folder, "tokens"), `${token}: 127.0.0.1:${vncPort}\n`);
  const target = token ? "--token-plugin TokenFile --token-source tokens" : `127.0.0.1:${vncPort}`;
  await heard(start(`websockify ${host} ${target}`), "stderr", /proxying from/);

  const query = token ? `?token=${token}` : "";
  return {
    socket: `ws://${host}/websockify${query}`,
    page: `http://${host}/vnc_lite.html${query}`,
    password,
    showWindow: (colour, geometry = "300x200+40+40") =>
      void start(`xlogo -geometry ${geometry} -bw 0 -bg ${colour} -fg ${colour}`),
    resize: (size) => void execFileSync("xrandr", ["-s", size], { env }),
    async stop() {
      for (const program of programs) if (program.kill()) await once(program, "exit");
      rmSync(folder, { recursive: true });
    },
  };
}
