// Runs the suites, each in a process of its own, and prints their tables as Markdown.

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { basename, join } from "node:path";

const folder = join(import.meta.dirname, "suites");
const known = readdirSync(folder).map((file) => basename(file, ".ts"));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : known;

const unknown = wanted.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no suite "${unknown}". Choose from: ${known.join(", ")}.`);
  process.exit(2);
}

console.log(
  `${cpus()[0]?.model}, ${cpus().length} cores, ${process.platform} ${process.arch}, Node ${process.version}`,
);
for (const name of wanted) {
  const suite = spawnSync(process.execPath, [...process.execArgv, join(folder, `${name}.ts`)], {
    stdio: "inherit",
  });
  if (suite.status !== 0) process.exitCode = 1;
}
