import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { chromium } from "@playwright/test";
import { Frame, settle } from "stillframe";
import { settle as settlePage } from "stillframe/playwright";
import { settle as settleClient } from "stillframe/testdriver";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { chromiumOptions } from "../support/browsers.ts";
import { buttons } from "../support/demo.ts";
import { startShop } from "../support/shop.ts";
import { startStillframe } from "../support/stillframe.ts";
import { StandInClient } from "../support/testdriver.ts";
import { startUploads } from "../support/uploads.ts";

/** Set it to 20 for the figures in docs/javascript.md. */
const RUNS = Number(process.env.STILLFRAME_RUNS ?? 2);

describe("with a function", () => {
  const flat = (grey) =>
    Frame.fromRgba(
      new Uint8Array(64 * 64 * 4).map((_, at) => (at % 4 === 3 ? 255 : grey)),
      64,
      64,
    ).png();
  const quick = { steady: { quietMs: 100, giveUpMs: 100, placeholderMs: 0, timeoutMs: 1500 } };

  test("tells settled, unchanged and timed out apart", async () => {
    let [grey, step] = [0, 0];
    const screenshot = () => flat((grey += step) % 250);
    expect(await settle(screenshot, () => "nothing", quick)).toMatchObject({
      ending: "unchanged",
      value: "nothing",
    });
    expect(await settle(screenshot, async () => (grey = 200), quick)).toMatchObject({
      ending: "settled",
      value: 200,
    });
    expect(await settle(screenshot, () => (step = 70), quick)).toMatchObject({ ending: "timed-out" });
  });

  test("stops when it is aborted, even on a screenshot that never comes", async () => {
    let hangs = false;
    const screenshot = () => (hangs ? new Promise(() => {}) : flat(0));
    await expect(
      settle(screenshot, () => (hangs = true), { signal: AbortSignal.timeout(200) }),
    ).rejects.toMatchObject({ name: "TimeoutError" });
    await expect(settle(screenshot, expect.unreachable, { signal: AbortSignal.abort("no") })).rejects.toBe(
      "no",
    );
  });

  test("outlasts one failed screenshot, but not a screen that stays away", async () => {
    let [grey, failures] = [0, 0];
    const screenshot = async () => (failures-- > 0 ? Promise.reject(new Error("gone")) : flat(grey));
    expect(await settle(screenshot, () => ([grey, failures] = [200, 1]), quick)).toMatchObject({
      ending: "settled",
    });
    await expect(settle(screenshot, () => (failures = Infinity), quick)).rejects.toThrow("gone");
  });

  test("takes the boxes that a page gives, and names a field that is wrong", async () => {
    let grey = 0;
    const ignore = [{ x: -0.5, y: 0.25, width: 64.5, height: 63.5 }];
    const ignoring = await settle(
      () => flat(grey),
      () => (grey = 200),
      { ...quick, ignore },
    );
    expect(ignoring.ending).toBe("unchanged");
    const misspelt = { ignore: [{ ...ignore[0], y: "top" }] };
    await expect(settle(() => flat(0), expect.unreachable, misspelt)).rejects.toThrow("ignore[0].y");
  });

  test("says once that an override names no call of its own", async () => {
    const warned = vi.spyOn(console, "warn").mockImplementation(() => {});
    onTestFinished(() => warned.mockRestore());
    const lines = readFileSync(import.meta.filename, "utf8").split("\n");
    const here = `tests/node/settle.test.ts:${lines.findIndex((line) => line.endsWith("// named")) + 1}`;
    const steps = [{ step: here, screen: false, network: false }, { step: "tests/node/settle.test.ts:1" }];
    const [still, options] = [() => flat(0), { ...quick, steps }];
    const named = await settleClient(still, () => {}, options); // named
    const other = await settleClient(still, () => {}, options);
    expect([named.polls, other.polls > 0]).toEqual([0, true]);
    expect(warned.mock.calls).toEqual([[expect.stringContaining('settle.test.ts:1" match no step')]]);
  });

  test("gives its memory back where each call has a new function", async () => {
    const screen = Frame.fromRgba(new Uint8Array(1920 * 1080 * 4).fill(255), 1920, 1080).png();
    const instant = { steady: { quietMs: 0, giveUpMs: 0, placeholderMs: 0 } };
    const calls = (count) =>
      Array.from({ length: count }).reduce(
        (last) =>
          last.then(() =>
            settle(
              () => screen,
              () => {},
              instant,
            ),
          ),
        Promise.resolve(),
      );
    await calls(10);
    const before = process.memoryUsage().external;
    await calls(30);
    // Less than four screens.
    expect(process.memoryUsage().external - before).toBeLessThan(32e6);
  });

  test("says what is wrong before it runs the action", async () => {
    const never = expect.unreachable;
    await expect(settle(() => flat(0), never, { quiet: 1 })).rejects.toThrow("unknown field `quiet`");
    await expect(settle(() => flat(0), never, { steady: { quietMs: -1 } })).rejects.toThrow(
      "steady.quietMs is -1",
    );
    await expect(settle(() => "shot.png", never)).rejects.toThrow("must be the bytes");
    await expect(settle(() => new Uint8Array(99), never)).rejects.toThrow(/PNG/);
    await expect(settle(() => flat(0), Promise.resolve())).rejects.toThrow("must start the action itself");
  });
});

describe.each(["spinner", "skeleton"])("on the demo's %s", { timeout: 120_000 + RUNS * 20_000 }, (name) => {
  let stillframe;
  beforeAll(async () => {
    stillframe = await startStillframe(["sandbox"]);
    return stillframe.stop;
  });

  /** Spread evenly from 300 ms to 3 s. */
  const delays = Array.from({ length: RUNS }, (_, run) =>
    Math.round(300 + (2700 * run) / Math.max(1, RUNS - 1)),
  );

  async function rightRuns(settings) {
    let right = 0;
    for (const delay of delays) {
      const testdriver = await new StandInClient().connect(stillframe.sandbox, `delay=${delay}`);
      const { ending } = await settleClient(testdriver, () => testdriver.click(buttons[name]), settings);
      right += Number(ending === "settled" && (await testdriver.page.evaluate("demo.readyAt !== null")));
      await testdriver.disconnect();
    }
    return right;
  }

  test("a TestDriver client waits for the orders, where its own rule does not", async () => {
    const [steady, testdriver] = [await rightRuns(), await rightRuns({ rule: "testdriver" })];
    console.log(`${name}: steady is right in ${steady} of ${RUNS} runs, and testdriver in ${testdriver}`);
    expect(steady).toBe(RUNS);
    expect(testdriver).toBeLessThan(RUNS);
  });

  test("a client of a hosted sandbox waits for the orders", async () => {
    const uploads = await startUploads("key");
    const testdriver = await new StandInClient({ apiKey: "key", uploads }).connect(
      stillframe.sandbox,
      "delay=3600",
    );
    onTestFinished(() => testdriver.disconnect().then(uploads.close));
    const { ending } = await settleClient(testdriver, () => testdriver.find(`the ${name} button`).click());
    expect([ending, await testdriver.page.evaluate("demo.readyAt !== null")]).toEqual(["settled", true]);
  });

  test("an animation that was running before the first action does not hold the wait", async () => {
    const testdriver = await new StandInClient().connect(stillframe.sandbox, "delay=300");
    onTestFinished(() => testdriver.disconnect());
    await testdriver.click(buttons.loop);
    await testdriver.page.evaluate(
      "new Promise((resolve) => addEventListener('animationiteration', () => resolve()))",
    );
    expect(await settleClient(testdriver, () => testdriver.click(buttons[name]))).toMatchObject({
      ending: "settled",
    });
  });

  test("a Playwright page waits for the orders", async () => {
    const browser = await chromium.launch(chromiumOptions);
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(`${stillframe.demo}?delay=2500`);
    await page.waitForSelector(".row");
    expect(await settlePage(page, () => page.click(`#${name}`))).toMatchObject({ ending: "settled" });
    expect(await page.evaluate("demo.readyAt")).not.toBeNull();
  });
});

describe("on a page whose requests never end", () => {
  const html = `<button>Load</button><main style="height: 300px"></main><script>
    fetch("/poll");
    document.querySelector("button").onclick = async () => {
      new SharedWorker("/worker.js");
      navigator.sendBeacon("/hang");
      document.head.insertAdjacentHTML("beforeend", '<link rel="prefetch" href="/hang?next">');
      await fetch("/orders");
      document.querySelector("main").textContent = "An order. ".repeat(300);
    };
  </script>`;

  test("only the slow one holds the wait, though an older one ends before it", async () => {
    let poll;
    const server = createServer(({ url }, response) => {
      if (url === "/") response.setHeader("content-type", "text/html").end(html);
      if (url === "/worker.js") response.setHeader("content-type", "text/javascript").end();
      if (url === "/poll") poll = response;
      if (url !== "/orders") return;
      poll.end();
      setTimeout(() => response.end(), 2500);
    }).listen(0, "127.0.0.1");
    onTestFinished(() => server.close().closeAllConnections());
    const browser = await chromium.launch(chromiumOptions);
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await settlePage(page, () => {}, { screen: false, network: false });
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    await expect.poll(() => poll).toBeDefined();

    // With this much patience, any of the others would run the wait into its timeout.
    const patient = { steady: { requestMs: 60_000 } };
    expect(await settlePage(page, () => page.click("button"), patient)).toMatchObject({ ending: "settled" });
    expect(await page.textContent("main")).toContain("An order.");
  }, 60_000);
});

describe("on a page that goes away", () => {
  let shop, browser;
  beforeAll(async () => {
    [shop, browser] = [await startShop(), await chromium.launch(chromiumOptions)];
    return () => browser.close().then(shop.close);
  });

  test("outlasts every navigation", { timeout: 120_000 + RUNS * 60_000 }, async () => {
    const page = await browser.newPage();
    await page.goto(shop.origin);
    const quick = { steady: { quietMs: 100, giveUpMs: 100 } };
    for (let run = 0; run < RUNS * 25; run++) {
      // Unlike a locator's, this click returns before the page has gone.
      const { x, y } = await page.locator("#next").boundingBox();
      const { elapsed } = await settlePage(page, () => page.mouse.click(x + 4, y + 4), quick);
      expect(elapsed).toBeLessThan(15_000);
    }
  });

  test("ends when the action closes its page, and does not start on a closed one", async () => {
    const page = await browser.newPage();
    await page.goto(shop.origin);
    const [popup] = await Promise.all([page.waitForEvent("popup"), page.click("#open")]);
    await popup.waitForLoadState();
    const close = () => popup.evaluate("setTimeout(() => window.close(), 50), 'closing'");
    expect(await settlePage(popup, close)).toMatchObject({ ending: "closed", value: "closing" });
    expect(await settlePage(page, () => page.close())).toMatchObject({ ending: "closed" });
    await expect(settlePage(page, expect.unreachable)).rejects.toThrow("a page that is closed");
  });
});
