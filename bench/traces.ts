// Foreign recordings of any length, with the mix of events that real ones have.

import { randomBytes } from "node:crypto";
import {
  closeSync,
  cpSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  readdirSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { crc32, deflateRawSync } from "node:zlib";
import Jimp from "jimp";
import { corpus } from "../tests/support/stillframe.ts";

export const png = readFileSync(join(corpus, "cache/identical.cached.png"));
export const jpeg = await (await Jimp.read(png)).resize(400, 225).quality(70).getBufferAsync(Jimp.MIME_JPEG);

const lines = (events: object[]): Buffer =>
  Buffer.from(events.map((event) => JSON.stringify(event)).join("\n"));

/** Bytes after a JPEG's end make it another file with the same picture. */
const distinct = (jpeg: Buffer, index: number): Buffer => Buffer.concat([jpeg, Buffer.from(String(index))]);

/** Little-endian numbers of 32 bits. */
const words = (...numbers: number[]): Buffer => Buffer.from(Uint32Array.from(numbers).buffer);

function writeZip(path: string, files: [string, Buffer][]): void {
  const [body, directory]: [Buffer[], Buffer[]] = [[], []];
  let offset = 0;
  for (const [name, bytes] of files) {
    const packed = deflateRawSync(bytes, { level: 1 });
    const method = Buffer.from([20, 0, 0, 0, 8, 0]);
    const fields = Buffer.concat([method, words(0, crc32(bytes), packed.length, bytes.length, name.length)]);
    body.push(words(0x04034b50), fields, Buffer.from(name), packed);
    directory.push(
      words(0x02014b50),
      Buffer.alloc(2),
      fields,
      Buffer.alloc(10),
      words(offset),
      Buffer.from(name),
    );
    offset += 30 + name.length + packed.length;
  }
  const listing = Buffer.concat(directory);
  const end = words(0x06054b50, 0, files.length * 0x10001, listing.length, offset);
  writeFileSync(path, Buffer.concat([...body, listing, end, Buffer.alloc(2)]));
}

/** Ten frames a second, a request for every 4, and a click with a 100 kB DOM snapshot for every 36. */
export function playwrightTrace(path: string, frames: number, jpeg: Buffer): void {
  const events: object[] = [{ type: "context-options", version: 10 }];
  const [requests, images]: [object[], [string, Buffer][]] = [[], []];
  const headers = Array.from({ length: 12 }, () => ({ name: "x", value: randomBytes(30).toString("hex") }));
  for (let index = 0; index < frames; index++) {
    const [t, file, callId] = [index * 100, `screencast/${index}.jpeg`, `call@${index}`];
    events.push({ type: "screencast-frame", pageId: "p", file, width: 1280, height: 720, timestamp: t });
    images.push([file, distinct(jpeg, index)]);
    if (index % 4 === 0) {
      const message = { headers, headersSize: 800, bodySize: 2000 };
      requests.push({ snapshot: { _monotonicTime: t, time: 50, request: message, response: message } });
    }
    if (index % 36 === 0) {
      events.push(
        { type: "before", callId, startTime: t, class: "Frame", method: "click", params: { selector: "a" } },
        { type: "frame-snapshot", snapshot: { callId, html: randomBytes(2000).toString("hex").repeat(25) } },
        { type: "input", callId },
        { type: "after", callId, endTime: t + 10 },
      );
    }
  }
  writeZip(path, [["trace.trace", lines(events)], ["trace.network", lines(requests)], ...images]);
}

/** About 700 kB of other events go with each frame. */
export function chromeTrace(path: string, frames: number, jpeg: Buffer): void {
  const file = openSync(path, "w");
  writeSync(file, '{"traceEvents":[{"name":"process_name","ph":"M","ts":0}');
  for (let index = 0; index < frames; index++) {
    const [ts, snapshot] = [1e9 + index * 1e5, distinct(jpeg, index).toString("base64")];
    const data = { frame: "5B1F0C2E".repeat(4), functionName: "render", lineNumber: 120 };
    const task = {
      args: { data },
      cat: "devtools.timeline",
      dur: 12,
      name: "FunctionCall",
      ph: "X",
      pid: 1,
      ts,
    };
    writeSync(file, `,\n${JSON.stringify({ args: { snapshot }, name: "Screenshot", ph: "I", ts })}`);
    writeSync(file, `,\n${JSON.stringify(task)}`.repeat(3700));
  }
  writeSync(file, "]}");
  closeSync(file);
}

export function screenshots(folder: string, frames: number, png: Buffer): void {
  mkdirSync(folder);
  writeFileSync(join(folder, "0.png"), png);
  for (let index = 1; index < frames; index++) linkSync(join(folder, "0.png"), join(folder, `${index}.png`));
}

export function corpusSessions(path: string, sessions: number): void {
  const names = readdirSync(join(corpus, "waits"));
  for (let index = 0; index < sessions; index++) {
    cpSync(join(corpus, "waits", names[index % names.length] ?? ""), join(path, String(index)), {
      recursive: true,
    });
  }
}
