import { rmSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../tests/support/stillframe.ts";
import { startNodeRed } from "../node-red.ts";

export default async function setup(): Promise<() => Promise<void>> {
  const folder = join(root, "target/live-waits");
  rmSync(folder, { recursive: true, force: true });
  const { address, stop } = await startNodeRed();
  Object.assign(process.env, {
    NODE_RED: address,
    STILLFRAME_DIR: join(folder, "recordings"),
    STILLFRAME_LEARNED: join(folder, "learned"),
  });
  const node = { id: "r", type: "comment", name: "Refund", x: 100, y: 100 };
  await fetch(`${address}library/local/flows/shop/returns/refund.json`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify([node]),
  });
  return stop;
}
