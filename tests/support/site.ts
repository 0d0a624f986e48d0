import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { root } from "./stillframe.ts";

/** The release build of the inspector. */
export const site = process.env.STILLFRAME_SITE ?? join(root, "target/site");

/** In bytes, all that loads until the first frame shows. */
export function compressedSize(): number {
  const files = readdirSync(site, { withFileTypes: true }).filter((entry) => entry.isFile());
  return files.reduce(
    (sum, { name }) => sum + gzipSync(readFileSync(join(site, name)), { level: 9 }).length,
    0,
  );
}
