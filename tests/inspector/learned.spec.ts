// A learned wait, and the offer to learn, as their user sees them.

import { readFileSync } from "node:fs";
import { stillframeJson } from "../support/sessions.ts";
import { expect, flat, test, writeSession } from "./support.ts";

const images = { "before.png": flat(230), "dimmed.png": flat(150), "ready.png": flat(60) };

/** The screen is dimmed at once, stands still, and is ready after `ms`. */
function run(folder: string, ms: number, options = {}, polls: object[] = []): string {
  const lines = [
    { type: "session", version: 2, name: "saves", resolution: [320, 200], options: { redraw: true } },
    { type: "frame", t: 0, image: "before.png" },
    { type: "action", id: "1", t: 1000, command: "click", label: "Save", before: "before.png", options },
    { type: "frame", t: 1020, image: "dimmed.png" },
    { type: "frame", t: 1000 + ms, image: "ready.png" },
    ...polls,
    { type: "end", t: 12_000, passed: true },
  ];
  return writeSession(folder, lines, images);
}

test("a poll of a learned wait shows what it awaits, and auto-tune offers learning", async ({
  inspector,
  launch,
  page,
}, info) => {
  const earlier = run(info.outputPath("earlier"), 2500);
  const { changed } = stillframeJson("learn", earlier, "--output", info.outputPath("waits")) as {
    changed: string[];
  };
  const [learned] = JSON.parse(readFileSync(changed[0], "utf8")).steps;
  const polls = [1100, 2100, 3100, 4100].map((t) => ({
    type: "poll",
    t,
    action: "1",
    image: t < 4000 ? "dimmed.png" : "ready.png",
  }));
  const later = run(info.outputPath("later"), 3000, { settle: { network: false }, learned }, polls);
  await launch(later);
  await expect(inspector.panel).toContainText("a learned wait");
  await page.keyboard.press("Home");
  await page.keyboard.press(".");
  await expect(inspector.panel).toContainText(/Screen as learned.*1 part does not match yet/);
  await expect(page.locator(".screen").last()).toContainText("not as learned yet");

  await launch(later, earlier);
  await inspector.button("Suite").click();
  await inspector.button("Tune").click();
  await inspector.button("Search for the best settings").click();
  await expect(inspector.panel).toContainText(
    /Learned waits, on runs that they had not seen: 0 of \d+ waits early/,
  );
});
