import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Frame, diff } from "stillframe";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { buttons } from "../support/demo.ts";
import { SandboxClient } from "../support/sandbox.ts";
import { program, startStillframe } from "../support/stillframe.ts";

describe("on the demo app", () => {
  let stillframe, client;
  beforeAll(async () => {
    stillframe = await startStillframe(["sandbox"]);
    return stillframe.stop;
  });
  beforeEach(async () => {
    client = await SandboxClient.connect(stillframe.sandbox);
    await client.openDemo("delay=600");
    return () => client.close();
  });

  test("takes the token as an API key, and nothing else", async () => {
    const [bare] = stillframe.sandbox.split("?");
    for (const first of [{ type: "system.screenshot" }, { type: "authenticate", apiKey: "guess" }]) {
      const stranger = await SandboxClient.connect(bare);
      const closed = once(stranger.socket, "close");
      await expect(stranger.send(first)).rejects.toThrow("wrong or missing API key");
      await closed;
    }
    await expect(SandboxClient.connect(`${bare}?token=guess`)).rejects.toThrow("401");

    const friend = await SandboxClient.connect(bare);
    expect(await friend.send({ type: "authenticate", apiKey: stillframe.token })).toMatchObject({
      success: true,
    });
    const connected = await friend.send({ type: "connect", sandboxId: "any", keepAlive: null, os: "linux" });
    expect(connected).toMatchObject({ success: true, url: stillframe.origin });
    expect(Frame.decode(await friend.screenshot())).toMatchObject({ width: 1366, height: 768 });
    friend.close();
  });

  test("pushes frames and requests in flight on the clock of its replies", async () => {
    await client.send({ type: "stillframe.subscribe" });
    await expect.poll(() => client.frames.length).toBeGreaterThan(0);
    // The page's own load may not have been reported as ended yet.
    await expect.poll(() => client.traffic.at(-1).pending).toBe(0);
    const before = client.traffic.at(-1);
    const click = await client.send({ type: "leftClick", ...buttons.spinner });
    await expect.poll(() => client.evaluate("demo.readyAt")).toBeTruthy();
    const final = Frame.decode(await client.screenshot());
    await expect
      .poll(() => diff(Frame.decode(client.frames.at(-1).png), final, { threshold: 0 }).pixels)
      .toBe(0);

    const times = client.frames.map(({ t }) => t);
    expect(times).toEqual(times.toSorted((a, b) => a - b));
    expect(times.filter((t) => t > click.beganAt).length).toBeGreaterThan(2);
    expect(times.at(-1)).toBeGreaterThan(click.beganAt + 600);
    expect(client.traffic.findLast(({ pending }) => pending === 1).t).toBeGreaterThan(click.beganAt);
    const { out } = await client.send({ type: "system.network" });
    expect(out.pending).toBe(0);
    expect(out.totalBytesReceived - before.totalBytesReceived).toBeGreaterThan(700);
    expect(out.totalBytesSent - before.totalBytesSent).toBeGreaterThan(300);
    const request = client.requests.at(-1);
    expect(request).toMatchObject({
      method: "GET",
      url: `${stillframe.demo}orders`,
      resource: "fetch",
      status: 200,
    });
    expect(request.t).toBeGreaterThan(click.beganAt);
    expect(request.end - click.beganAt).toBeGreaterThan(595);
    // On a busy machine its start can be heard of late.
    expect(request.end - request.t).toBeGreaterThan(450);
  });

  test.each(["sized", "chunked"])("does not count a %s no-store fetch that is left unread", async (kind) => {
    const server = createServer((_, response) => {
      response.setHeaders(new Headers({ "cache-control": "no-store", "access-control-allow-origin": "*" }));
      if (kind === "chunked") response.write("first");
      response.end("last");
    }).listen(0, "127.0.0.1");
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, "listening");
    await client.evaluate(
      `fetch("http://127.0.0.1:${server.address().port}").then((kept) => void (globalThis.kept = kept))`,
    );
    await expect.poll(async () => (await client.send({ type: "system.network" })).out.pending).toBe(0);
  });

  test("keeps its frames and screenshots coming through navigations", async () => {
    await client.send({ type: "stillframe.subscribe" });
    const other = stillframe.demo.replace("127.0.0.1", "localhost");
    for (const url of [`${other}?variant=row`, `${stillframe.demo}?variant=banner`]) {
      await Promise.all([client.send({ type: "stillframe.navigate", url }), client.screenshot()]);
    }
    await expect.poll(() => client.evaluate("document.querySelectorAll('.row').length")).toBe(5);
    const final = Frame.decode(await client.screenshot());
    await expect.poll(() => diff(Frame.decode(client.frames.at(-1).png), final).pixels).toBe(0);
  });

  test("answers a quick request before a slow one", async () => {
    const slow = client.evaluate("new Promise((resolve) => (globalThis.go = resolve))");
    await client.send({ type: "system.network" });
    await client.evaluate("go('went')");
    expect(await slow).toBe("went");
  });

  test.each([
    [{ type: "commands.run" }, "unknown variant `commands.run`"],
    [{ type: "leftClick", x: 5 }, "missing field `y`"],
    [{ type: "leftClick", x: 5000, y: 5 }, "outside the 1366x768 screen"],
    [{ type: "press", keys: ["hyper"] }, 'no key called "hyper"'],
    [{ type: "stillframe.navigate", url: `file://${import.meta.filename}` }, "only HTTP addresses"],
  ])("says what is wrong with %j, and goes on", async (request, message) => {
    await expect(client.send(request)).rejects.toThrow(message);
    expect(await client.evaluate("document.title")).toBe("Roastery");
  });

  test("has its buttons where the tests expect them", async () => {
    for (const [id, { x, y }] of Object.entries(buttons)) {
      expect(await client.evaluate(`document.elementFromPoint(${x}, ${y}).id`)).toBe(id);
    }
  });
});

describe("on a page of the user's", () => {
  const folder = mkdtempSync(join(tmpdir(), "stillframe-page-"));
  afterAll(() => rmSync(folder, { recursive: true }));

  test("gives real input, in the order it was sent", async () => {
    const page = join(folder, "a #1 page.html");
    writeFileSync(
      page,
      `<textarea style="width: 300px; height: 100px"></textarea><div style="height: 3000px"></div>
      <script>heard = []; for (const type of ["dblclick", "auxclick", "mouseup"]) addEventListener(type, (e) => heard.push([type, e.button, e.x].join()))</script>`,
    );
    const stillframe = await startStillframe(["sandbox", page, "--resolution", "640x480"]);
    onTestFinished(stillframe.stop);
    const client = await SandboxClient.connect(stillframe.sandbox);
    const requests = [
      { type: "leftClick", x: 50, y: 50 },
      { type: "write", text: "gone", delay: 5 },
      { type: "press", keys: ["ctrl", "a"] },
      { type: "write", text: "Grüße\n1x" },
      { type: "press", keys: ["backspace"] },
      { type: "press", keys: ["shift", "b"] },
      { type: "doubleClick", x: 400, y: 200 },
      { type: "rightClick", x: 410, y: 200 },
      { type: "mousePress", button: "left", x: 420, y: 200 },
      { type: "moveMouse", x: 500, y: 200 },
      { type: "mouseRelease", button: "left" },
      { type: "scroll", direction: "down", amount: 300 },
    ];
    await Promise.all(requests.map((request) => client.send(request)));

    expect(await client.evaluate("document.querySelector('textarea').value")).toBe("Grüße\n1B");
    expect(await client.evaluate("heard")).toEqual(
      expect.arrayContaining(["dblclick,0,400", "auxclick,2,410", "mouseup,0,500"]),
    );
    await expect.poll(() => client.evaluate("scrollY")).toBe(300);
    expect(Frame.decode(await client.screenshot())).toMatchObject({ width: 640, height: 480 });
  });

  test("names a browser that is missing or does not start", () => {
    const start = (STILLFRAME_CHROMIUM) =>
      spawnSync(program, ["sandbox", "--no-open"], {
        env: { ...process.env, STILLFRAME_CHROMIUM, STILLFRAME_INSPECTORS: folder },
        encoding: "utf8",
      });
    expect(start("no-such-browser")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no-such-browser"),
    });
    expect(start("false")).toMatchObject({ status: 2, stderr: expect.stringContaining("did not start") });
  });
});

test.each(["SIGINT", "SIGTERM", "SIGKILL"])("leaves no Chromium and no profile after %s", async (signal) => {
  const stillframe = await startStillframe();
  onTestFinished(stillframe.stop);
  const processes = () => execFileSync("ps", ["-A", "-ww", "-o", "ppid=,args="], { encoding: "utf8" });
  const [, profile] = new RegExp(`^ *${stillframe.process.pid} .*--user-data-dir=(\\S+)`, "m").exec(
    processes(),
  );
  expect(existsSync(profile)).toBe(true);
  stillframe.process.kill(signal);
  await expect.poll(() => processes().includes(profile) || existsSync(profile)).toBe(false);
});
