// Holds the wasm build to the same answers as the native one.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Frame, diff, diffImage, locate, scoreAt } from "stillframe";
import { expect, test } from "vitest";
import { corpus, root } from "../support/stillframe.ts";

const json = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const frame = (...path) => Frame.decode(readFileSync(join(...path)));
const quarter = (image) => image.shrink(Math.floor(image.width / 4), Math.floor(image.height / 4));
const sha256 = (image) => createHash("sha256").update(image.rgba()).digest("hex");
const grey = (level, width = 8, height = 6) =>
  Frame.fromRgba(
    new Uint8ClampedArray(width * height * 4).map((_, i) => (i % 4 === 3 ? 255 : level)),
    width,
    height,
  );

test("counts and resized bytes are those of pixelmatch and Jimp", () => {
  const { pairs, resize } = json(corpus, "pixels.json");
  for (const pair of pairs) {
    const [a, b] = [frame(corpus, pair.a), frame(corpus, pair.b)];
    const counts = [diff(a, b, { threshold: 0.1 }).pixels, diff(quarter(a), quarter(b)).pixels];
    expect(counts, pair.b).toEqual([pair.pixels, pair.pixelsQuarter]);
  }
  for (const { image, sha256: expected } of resize) {
    expect(sha256(quarter(frame(corpus, image))), image).toBe(expected);
  }
});

test("the cases of pixelmatch give its counts and pictures", ({ skip }) => {
  skip(!process.env.STILLFRAME_PUBLIC, "STILLFRAME_PUBLIC is not set");
  const folder = join(process.env.STILLFRAME_PUBLIC, "pixelmatch");
  const pictures =
    "1diff 1diffdefaultthreshold 1diffmask 1emptydiffmask 2diff 3diff 4diff 5diff 6diff 6empty 7diff 8diff";
  for (const [index, { a, b, options, pixels }] of json(folder, "expected.json").entries()) {
    const picture = `${pictures.split(" ")[index]}.png`;
    expect(diff(frame(folder, a), frame(folder, b), options).pixels, picture).toBe(pixels);
    expect(sha256(diffImage(frame(folder, a), frame(folder, b), options)), picture).toBe(
      sha256(frame(folder, picture)),
    );
  }
});

test("screen diffs and scores are those of pixelmatch and OpenCV", () => {
  const folder = join(corpus, "cache");
  for (const lookup of json(folder, "cases.json")) {
    const [cached, current] = [frame(folder, lookup.cached), frame(folder, lookup.current)];
    expect(diff(cached, current).share, lookup.name).toBe(lookup.screenDiff);
    if (!lookup.box) continue;
    const crop = cached.crop(lookup.box);
    const best = locate(current, crop);
    expect(Math.abs(scoreAt(current, crop, lookup.box) - lookup.scoreAtBox), lookup.name).toBeLessThan(1e-4);
    expect(Math.abs(best.score - lookup.best.score), lookup.name).toBeLessThan(1e-4);
    if (lookup.ties === 1) expect([best.x, best.y], lookup.name).toEqual([lookup.best.x, lookup.best.y]);
  }
});

test("a diff has bounds, and leaves out ignored boxes", () => {
  const ignore = [{ x: 0, y: 0, width: 100, height: 3 }];
  const bounds = { x: 0, y: 3, width: 8, height: 3 };
  expect(diff(grey(0), grey(255), { ignore })).toEqual({ pixels: 24, share: 0.5, bounds });
  expect(diff(grey(9), Frame.decode(grey(9).png().buffer))).toEqual({ pixels: 0, share: 0, bounds: null });
});

test("misuse gets a clear error, and the core works on", () => {
  const freed = grey(0);
  freed.free();
  freed.free();
  const misuses = [
    [() => Frame.decode("shot.png"), /as bytes/],
    [() => Frame.decode(Buffer.from("<html>")), /not a PNG, JPEG or WebP/],
    [() => Frame.decode(grey(0).png().subarray(0, 50)), /damaged or cut short/],
    [() => Frame.fromRgba(new Uint8Array(12), 2, 2), /take 16 bytes, but 12/],
    [() => Frame.fromRgba(new Uint8Array(4), 70000, 70000), /past the limit/],
    [() => grey(0).shrink(2.5, 2), /width is 2.5/],
    [() => grey(0).shrink(0, 2), /no pixels/],
    [() => grey(0).crop({ x: 7, y: 0, width: 2, height: 2 }), /outside the 8x6 image/],
    [() => diff(grey(0), grey(0, 6, 8)), /8x6 and 6x8/],
    [() => diff(grey(0), grey(0), { threshold: NaN }), /threshold is NaN/],
    [() => diff(grey(0), grey(0), { threshold: 2 }), /threshold is 2/],
    [() => diff(grey(0), grey(0), { ignore: [{ x: 1 }] }), /missing field `y`/],
    [() => diff(grey(0), new Uint8Array(4)), /expected a Frame/],
    [() => diff(grey(0), freed), /was freed/],
    [() => locate(grey(0), grey(0, 9, 2)), /does not fit/],
    [() => scoreAt(grey(0), grey(0, 2, 2), { x: 7, y: 0 }), /does not fit/],
  ];
  for (const [misuse, message] of misuses) expect(misuse).toThrow(message);
  expect(diff(grey(0), grey(255)).pixels).toBe(48);
});

test("forgotten frames are reclaimed, even in a loop that never yields", () => {
  // 4.8 GB in all, more than a wasm memory can hold.
  const script = `
    import { Frame } from "${pathToFileURL(join(root, "target/npm/index.js"))}";
    const data = new Uint8Array(2000 * 2000 * 4);
    const kept = Frame.fromRgba(data.fill(7), 2000, 2000);
    data.fill(0);
    for (let i = 0; i < 300; i++) Frame.fromRgba(data, 2000, 2000);
    console.log(JSON.stringify([kept.rgba()[123], process.resourceUsage().maxRSS / 2 ** 20]));`;
  const [kept, gigabytes] = JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", script]));
  expect(kept).toBe(7);
  expect(gigabytes).toBeLessThan(2);
});
