// Imports a flow from Node-RED's library as a vision agent would: it looks once, and clicks a point.

import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Locator, type Page, test as plain } from "@playwright/test";
import { settle, stillframe } from "stillframe/playwright";

const LONGEST_DELAY_MS = 3000;

const listed = (page: Page, name: string): Locator =>
  page.locator("#red-ui-clipboard-dialog-import-tab-local .red-ui-treeList-label-text", { hasText: name });

/** Each is clicked in turn, and shows the next. */
const targets = (page: Page): Locator[] => [
  page.locator("#red-ui-header-button-sidemenu"),
  page.locator("#menu-item-import"),
  page.locator("#red-ui-clipboard-dialog-import-tabs").getByText("Local"),
  listed(page, "shop"),
  listed(page, "returns"),
  listed(page, "refund.json"),
  page.locator("#red-ui-clipboard-dialog-ok:not(.ui-state-disabled)"),
  page.locator(".red-ui-flow-node-label", { hasText: "Refund" }),
];

/** Its middle, if it is on top there just now. */
async function pointOf(target: Locator): Promise<[number, number] | undefined> {
  return target.evaluateAll(([element]): [number, number] | undefined => {
    if (!element) return;
    const { x, y, width, height } = element.getBoundingClientRect();
    const point: [number, number] = [Math.round(x + width / 2), Math.round(y + height / 2)];
    const isShown = element instanceof SVGElement || element.contains(document.elementFromPoint(...point));
    return width > 0 && isShown ? point : undefined;
  });
}

/** Asks the page itself: the next target is there, and its last animation is over. */
async function perfectly(page: Page, next: Locator): Promise<void> {
  const isAnimated = (): Promise<boolean> => page.evaluate("jQuery.timers.length > 0");
  while (!(await pointOf(next)) || (await isAnimated())) await sleep(10);
}

function importsAFlow(test: typeof plain, kinds: string[]): void {
  test("imports a flow", { tag: kinds.map((kind) => `@${kind}`) }, async ({ page }, info) => {
    const kind = info.project.name;
    await page.goto(process.env.NODE_RED ?? "");
    await page.locator("#b").waitFor();
    await page.locator("#red-ui-loading-progress").waitFor({ state: "hidden" });
    // Every kind of wait meets the same delays. The learned waits' first run is one more, with its own.
    const run = info.repeatEachIndex - Number(kind === "learned");
    await page.route("**/library/local/**", async (route) => {
      const { pathname } = new URL(route.request().url());
      const share = createHash("sha256").update(`${run}${pathname}`).digest().readUInt16BE() / 2 ** 16;
      await sleep(share * LONGEST_DELAY_MS);
      await route.continue();
    });

    const [began, all] = [performance.now(), targets(page)];
    try {
      for (const [index, target] of all.entries()) {
        const [point, next] = [await pointOf(target), all[index + 1]];
        if (!point) throw new Error(`${target} is not on the screen`);
        if (!next) break;
        const click = (): Promise<void> => page.mouse.click(...point);
        if (kind === "perfect") await click().then(() => perfectly(page, next));
        else await settle(page, click, kind === "testdriver" ? { rule: "testdriver", network: false } : {});
      }
    } finally {
      const description = (performance.now() - began).toFixed();
      info.annotations.push({ type: run < 0 ? "learning" : kind, description });
    }
  });
}

plain.describe("unrecorded", () => importsAFlow(plain, ["perfect", "testdriver", "steady"]));
plain.describe("under the fixture", () =>
  importsAFlow(plain.extend(stillframe({ live: false })), ["learned"]),
);
