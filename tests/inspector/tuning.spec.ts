// The Tune panel's settings, its search and its code.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { record, settle } from "stillframe/testdriver";
import { buttons } from "../support/demo.ts";
import { runPasted } from "../support/snippets.ts";
import { corpus, startStillframe } from "../support/stillframe.ts";
import { StandInClient } from "../support/testdriver.ts";
import { expect, test, wait, writeClicks } from "./support.ts";

test("a change to a wait that was recorded with settle starts from its own settings", async ({
  page,
  inspector,
  launch,
}, info) => {
  const options = { settle: { steady: { quietMs: 800 } } };
  await launch(writeClicks(info.outputPath("settled"), 2, {}, { options }));
  await inspector.button("Tune").click();
  await expect(page.getByRole("slider", { name: "Quiet time" })).toHaveValue("800");
  await page.getByRole("slider", { name: "Give up after" }).fill("2000");
  await expect(inspector.panel.locator("#code")).toContainText(
    /rule: "steady".*giveUpMs: 2000.*quietMs: 800/s,
  );
  await inspector.button("testdriver").click();
  await inspector.button("Why").click();
  await expect(inspector.panel).toContainText("A what-if: the testdriver rule");
});

test("a search says when it is out of date, keeps a later region, and counts only runs", async ({
  page,
  inspector,
  launch,
}) => {
  await launch(wait("static-skeleton"));
  await inspector.button("Cache").click();
  await inspector.open(
    join(corpus, "cache/identical.cached.png"),
    join(corpus, "cache/moved-8px.current.png"),
  );
  await expect(inspector.fact("Screen diff")).toBeVisible();
  await inspector.sessions.selectOption({ index: 0 });
  await inspector.button("Tune").click();
  await inspector.button("Search for the best settings").click();
  await expect(inspector.panel).toContainText("1 run, at");
  await expect(inspector.panel).not.toContainText(/Out of date|Fit to/);

  await inspector.button("Draw a region").click();
  await inspector.drag(await inspector.at({ x: 1200, y: 600 }), await inspector.at({ x: 1300, y: 700 }));
  await expect(inspector.panel).toContainText("Out of date");
  await inspector.panel.getByRole("button", { name: /^Best:/ }).click();
  await expect(inspector.panel.locator("#code")).toContainText(
    /rule: "steady".*ignore|ignore.*rule: "steady"/s,
  );
  await expect(page.locator(".box.ignored")).toBeVisible();
  await inspector.button("Search again").click();
  await inspector.panel.getByRole("button", { name: /^Best:/ }).click();
  await expect(inspector.panel).not.toContainText("Out of date");
});

test("the panel's code, pasted into a test of several steps, makes each wait long enough @firefox", async ({
  inspector,
  launch,
}, info) => {
  const demo = await startStillframe(["sandbox"]);
  const connect = () => new StandInClient({ redraw: true }).connect(demo.sandbox, "delay=3000");
  const isReady = (client: StandInClient) => client.page.evaluate("demo.readyAt !== null");
  const steps = ["spinner", "skeleton"] as const;
  try {
    const recorded = await connect();
    const recording = record(recorded, { dir: info.outputPath("runs"), name: "orders", live: false });
    await sleep(1000); // For a frame from before the first click.
    for (const step of steps) {
      await recorded.click({ ...buttons[step], prompt: step });
      await expect.poll(() => isReady(recorded)).toBe(true);
      await sleep(1500);
    }
    await recording.stop();
    await recorded.disconnect();

    await launch(info.outputPath("runs"));
    await inspector.button("Find a fix").click();
    await inspector.panel.getByRole("button", { name: /^Per step:/ }).click();
    const code = await inspector.panel.locator("#code pre", { hasText: "await settle(" }).textContent();
    const pasted = steps.reduce(
      (code, step) =>
        code.replace("// Your own line, unchanged.", `await testdriver.click(buttons.${step});`),
      code!,
    );
    const testdriver = await connect();
    const ready: unknown[] = [];
    const watched = async (...args: Parameters<typeof settle>) => {
      await settle(...args);
      ready.push(await isReady(testdriver));
    };
    await runPasted(pasted, { testdriver, buttons, settle: watched });
    expect(ready).toEqual([true, true]);
    await testdriver.disconnect();
  } finally {
    await demo.stop();
  }
});
