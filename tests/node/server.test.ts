import { spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { corpus, program, startStillframe, startWithoutChromium } from "../support/stillframe.ts";

const session = join(corpus, "waits", readdirSync(join(corpus, "waits"))[0]);
let folder, stillframe;

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "stillframe-served-"));
  mkdirSync(join(folder, "project"));
  cpSync(session, join(folder, "project/run é"), { recursive: true });
  for (const file of ["outside.png", "project/credentials.json", "project/.env"])
    writeFileSync(join(folder, file), '{"key":"secret"}');
  symlinkSync(join(folder, "outside.png"), join(folder, "project/run é/frames/link.png"));
  writeFileSync(join(folder, "lone.zip"), "0123456789");
  stillframe = await startStillframe([join(folder, "project"), join(folder, "lone.zip"), "--step", "2"]);
  return async () => {
    await stillframe.stop();
    rmSync(folder, { recursive: true });
  };
});

/** Sends the path as it is written, which `fetch` would tidy. */
async function request(path, headers = {}, token = stillframe.token) {
  const [response] = await once(
    get(stillframe.origin, { path: `${path}?token=${token}`, headers }),
    "response",
  );
  return { status: response.statusCode, text: (await buffer(response)).toString() };
}

test("prints an address with the step and a token of its own", async () => {
  expect(stillframe.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}#step=2$/);
  const other = await startWithoutChromium();
  onTestFinished(other.stop);
  expect(other.token).not.toBe(stillframe.token);
  const launch = await fetch(`${other.origin}/api/launch?token=${other.token}`);
  expect(await launch.json()).toEqual({ sources: [], sandbox: false });
});

test("lists and serves the recordings, by range too", async () => {
  const { sources } = JSON.parse((await request("/api/launch")).text);
  const images = readdirSync(join(session, "frames")).map((name) => `run é/frames/${name}`);
  expect(sources[0].files.map(({ path }) => path)).toEqual([...images, "run é/session.jsonl"]);
  expect(sources[1]).toMatchObject({ name: "lone.zip", files: [{ path: "lone.zip", size: 10 }] });
  const log = await request(encodeURI("/api/files/0/run é/session.jsonl"));
  expect(log.text).toBe(readFileSync(join(session, "session.jsonl"), "utf8"));
  expect(await request("/api/files/1/lone.zip", { range: "bytes=2-4" })).toEqual({
    status: 206,
    text: "234",
  });
});

test.each([
  "/api/files/0/../outside.png",
  "/api/files/0/%2e%2e%2foutside.png",
  "/api/files/0/credentials.json",
  "/api/files/0/.env",
  "/api/files/0/run%20%C3%A9/frames/link.png",
  "/api/files/1/outside.png",
  "/api/files/2/lone.zip",
  "/demo/../../Cargo.toml",
  "/../Cargo.toml",
])("does not serve %s", async (path) => {
  expect((await request(path)).status).toBe(404);
});

async function starts(source, wanted, token = stillframe.token) {
  const sent = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(wanted),
  };
  const response = await fetch(`${stillframe.origin}/api/files/${source}?token=${token}`, sent);
  return response.ok ? response.text() : response.status;
}

test("serves the starts of many files at once, and only of those that it lists", async () => {
  expect(
    await starts(1, [
      ["lone.zip", 3],
      ["lone.zip", 10],
    ]),
  ).toBe("0120123456789");
  expect(await starts(1, [["lone.zip", 3]], "guess")).toBe(401);
  for (const length of [11, 4e9]) expect(await starts(1, [["lone.zip", length]])).toBe(404);
  for (const path of ["../outside.png", "credentials.json", "run é/frames/link.png"])
    expect(await starts(0, [[path, 1]])).toBe(404);
});

test("does not follow a link that replaces a listed file", async () => {
  const path = `run é/frames/${readdirSync(join(session, "frames"))[0]}`;
  rmSync(join(folder, "project", path));
  symlinkSync(join(folder, "outside.png"), join(folder, "project", path));
  expect((await request(encodeURI(`/api/files/0/${path}`))).status).toBe(404);
});

test.each([
  "/api/launch",
  "/api/files/1/lone.zip",
  "/api/recorder",
  "/api/recorder/publish",
  "/api/recorder/1",
])("wants the token for %s", async (path) => {
  for (const token of ["", "guess"]) expect((await request(path, {}, token)).status).toBe(401);
});

test.each([
  { host: "attacker.invalid" },
  { host: "localhost:1" },
  { origin: "http://attacker.invalid" },
  { origin: "http://127.0.0.1:1" },
  { origin: "null" },
])("refuses %j everywhere", async (headers) => {
  for (const path of ["/demo/", "/api/launch", "/api/sandbox"])
    expect((await request(path, headers)).status).toBe(403);
  expect((await request("/demo/", { origin: stillframe.origin })).status).toBe(200);
});

test("tells only its own user where it is", () => {
  const [beacon] = readdirSync(stillframe.inspectors);
  expect(statSync(join(stillframe.inspectors, beacon)).mode & 0o077).toBe(0);
});

test("gives a late watcher the whole of a live session", async () => {
  const open = (path) => {
    const socket = new WebSocket(`${stillframe.origin}/api/recorder${path}?token=${stillframe.token}`);
    const heard = [];
    socket.on("message", (data, isBinary) => heard.push(isBinary ? data : data.toString()));
    return { socket, heard };
  };
  const messages = ['{"type":"session","name":"checkout"}', Buffer.from([1, 2, 3]), '{"type":"end","t":1}'];
  const [list, recorder] = [open(""), open("/publish")];
  await once(recorder.socket, "open");
  for (const message of messages.slice(0, 2)) recorder.socket.send(message);
  const recordings = () => JSON.parse(list.heard.at(-1)).recordings;
  await expect.poll(recordings).toEqual([{ id: 1, name: "checkout", live: true }]);

  const watcher = open("/1");
  await expect.poll(() => watcher.heard).toEqual(messages.slice(0, 2));
  recorder.socket.send(messages[2]);
  recorder.socket.close();
  await once(watcher.socket, "close");
  expect(watcher.heard).toEqual(messages);
  await expect.poll(() => recordings()[0].live).toBe(false);
});

test("names a missing path, a folder with no recording and a port in use", () => {
  const refusal = (...args) => spawnSync(program, [...args, "--no-open"], { encoding: "utf8" });
  mkdirSync(join(folder, "empty"));
  for (const [args, message] of [
    [[join(folder, "missing.zip")], "missing.zip"],
    [[join(folder, "empty")], "holds no recording"],
    [[session, "--port", new URL(stillframe.origin).port], "Choose another with --port"],
  ]) {
    expect(refusal(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
});
