// Holds the wasm build of the testdriver rule to the SDK's own polls and results.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Waiter } from "stillframe/core";
import { expect, test } from "vitest";
import { corpus } from "../support/stillframe.ts";

const timeouts = { hover: 2500, focusApplication: 1000 };

test.each(readdirSync(join(corpus, "waits")))("%s replays as the SDK ran it", (name) => {
  const read = (file) => readFileSync(join(corpus, "waits", name, file));
  const records = read("session.jsonl")
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const latest = (type, t) => records.findLast((record) => record.type === type && record.t <= t);
  const action = latest("action", Infinity);

  for (const { latency, screen, network, ...expected } of JSON.parse(read("expected.json")).runs) {
    const look = (t) => {
      const { rx, tx } = latest("network", t);
      return [t, screen ? read(latest("frame", t).image) : undefined, rx, tx];
    };
    const waiter = new Waiter(...records[0].resolution);
    const testdriver = { timeoutMs: timeouts[action.command] ?? 5000 };
    waiter.configure(JSON.stringify({ rule: "testdriver", screen, network, testdriver }), "");
    waiter.lookBefore(...look(action.t - 1));
    for (let t = action.t, pause = waiter.start(t); pause !== undefined;) {
      t += pause + latency;
      pause = waiter.observe(...look(t));
    }
    const { polls, complete } = JSON.parse(waiter.result());
    waiter.free();
    expect({ polls, complete }, `at ${latency} ms`).toEqual(expected);
  }
});
