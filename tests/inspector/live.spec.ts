// The inspector on our own sandbox.

import { readFileSync } from "node:fs";
import { buttons } from "../support/demo.ts";
import { SandboxClient } from "../support/sandbox.ts";
import { sessionLines, sessionText, stillframeJson } from "../support/sessions.ts";
import { startStillframe } from "../support/stillframe.ts";
import { expect, test } from "./support.ts";

interface Replay {
  waits: {
    verdict: string;
    readyAt: number;
    actual: { verdict: string; endedAt: number; polls: unknown[] };
  }[];
}

/** A slow answer, so that the wait is early however busy this machine is. */
async function slowDemo(sandbox: string) {
  const client = await SandboxClient.connect(sandbox);
  await client.openDemo("delay=4500");
  return client;
}

test("a click on the spinner is drawn as it happens, and its zip replays alike @firefox", async ({
  page,
  inspector,
  launch,
}, info) => {
  const program = await launch();
  await expect(inspector.liveScreen).toBeVisible();
  (await slowDemo(program.sandbox)).close();
  await expect(inspector.caption).toContainText("Click, type or scroll");
  await page.waitForTimeout(1000);
  await page.mouse.click(...(await inspector.at(buttons.spinner)));

  await expect(inspector.steps).toContainText(["waiting"]);
  await expect(inspector.steps).toContainText(["Spinner"]);
  await expect(inspector.steps).toContainText([/early\s*by [\d,]+ ms/]);
  await expect(inspector.panel).toContainText("spinner was turning");
  await expect(inspector.fact("Ready")).toHaveText(/^[45],\d{3} ms$/);
  await expect(inspector.reading("Requests")).toHaveText("");
  for (const track of ["diff", "z", "rx", "tx"])
    await expect.poll(() => inspector.inked(track)).toBeGreaterThan(0);

  await inspector.button("Disconnect").click();
  await expect(inspector.button("Connect")).toBeVisible();
  const zip = await inspector.save(info.outputPath("live.zip"));
  const [replayed] = (stillframeJson("replay", zip) as Replay).waits;
  stillframeJson("convert", zip, info.outputPath("saved"));
  const lastOf = (type: string) => sessionLines(info.outputPath("saved"), type).at(-1);
  expect(lastOf("request")).toMatchObject({ url: expect.stringMatching(/orders$/), status: 200 });
  expect(lastOf("action")).toMatchObject({ point: { x: expect.any(Number) } });
  const ms = (time: number) => `${Math.round(time).toLocaleString("en")} ms`;
  expect(replayed.actual.verdict).toBe("early");
  await expect(inspector.fact("Ended")).toHaveText(ms(replayed.actual.endedAt));
  await expect(inspector.fact("Ready")).toHaveText(ms(replayed.readyAt));

  const live = await inspector.panel.locator(".headline").innerText();
  await inspector.open(zip);
  await expect(page.getByLabel("Session", { exact: true }).locator("option")).toHaveCount(2);
  await expect(page).toHaveURL(/run=live\.zip/);
  await expect(inspector.panel.locator(".headline")).toHaveText(live);
});

test("keys and the wheel reach the page, and neither the text nor the token is kept", async ({
  page,
  inspector,
  launch,
}, info) => {
  const program = await launch();
  await expect(inspector.liveScreen).toBeVisible();
  const client = await SandboxClient.connect(program.sandbox);
  await client.evaluate(`document.body.innerHTML = '<input style="font-size:80px" oninput="document.body.style.background = \\'#fa0\\'">'
    + '<div style="height:5000px;background:repeating-linear-gradient(#000 0 70px,#fff 0 140px)"></div>';
    document.documentElement.style.cssText = document.body.style.cssText = "display:block;height:auto;overflow:visible";
    document.querySelector("input").focus()`);

  await inspector.liveScreen.focus();
  await page.keyboard.type("hunter2");
  await expect.poll(() => client.evaluate("document.querySelector('input').value")).toBe("hunter2");
  await client.evaluate(`document.body.insertAdjacentHTML("beforeend",
    '<button style="position:fixed;inset:0 0 auto auto;width:300px;height:200px">Invite hunter2</button>')`);
  await page.mouse.click(...(await inspector.at({ x: 1200, y: 100 })));
  await expect(inspector.steps.last()).toContainText("Invite [typed");
  await page.mouse.move(...(await inspector.at({ x: 600, y: 500 })));
  await page.mouse.wheel(0, 250);
  await expect.poll(() => client.evaluate("scrollY")).toBeGreaterThan(0);
  await expect(inspector.steps.first()).toContainText("type");
  await expect(inspector.steps.last()).toContainText("scroll down");
  client.close();

  const download = page.waitForEvent("download");
  await inspector.button("Save").click();
  await (await download).saveAs(info.outputPath("typed.zip"));
  expect(readFileSync(info.outputPath("typed.zip")).includes(program.token)).toBe(false);
  stillframeJson("convert", info.outputPath("typed.zip"), info.outputPath("typed"));
  expect(sessionText(info.outputPath("typed"))).toContain('"command":"type"');
  expect(sessionText(info.outputPath("typed"))).not.toMatch(new RegExp(`hunter|${program.token}`));
  expect(page.url()).not.toContain(program.token);
});

test("a live recording outlives a reload and the death of its worker", async ({
  page,
  inspector,
  launch,
}) => {
  await launch();
  await expect(inspector.liveScreen).toBeVisible();
  await page.mouse.click(...(await inspector.at(buttons.fade)));
  await expect(inspector.steps).toContainText([/Fade.*(ok|early|slow)/]);

  await page.reload();
  await expect(inspector.steps).toContainText(["Fade"]);
  await expect(inspector.liveScreen).toBeVisible();

  await page.workers()[0].evaluate(
    () =>
      void setTimeout(() => {
        throw new Error("boom");
      }),
  );
  await expect(inspector.alert).toContainText(/boom.*was restarted/);
  await expect(inspector.liveScreen).toBeVisible();
  await page.keyboard.press("Escape");
  await page.mouse.click(...(await inspector.at(buttons.slide)));
  await expect(inspector.steps).toContainText([/Fade.*(ok|early|slow)/, "Slow slide"]);
  await expect(page.getByLabel("Session", { exact: true }).locator("option")).toHaveCount(1);

  await inspector.button("Close this session").click();
  await inspector.button("Close and discard").click();
  await expect(page.getByText("See why a wait flaked")).toBeVisible();
});

test("a step that is marked in a live recording, and so rewrites it, outlives each reload", async ({
  page,
  inspector,
  launch,
}) => {
  await launch();
  await expect(inspector.liveScreen).toBeVisible();
  await page.mouse.click(...(await inspector.at(buttons.fade)));
  await expect(inspector.steps).toContainText([/Fade.*(ok|early|slow)/]);
  for (const count of [2, 3]) {
    // The live screen would take the key for itself.
    await page.keyboard.press("Tab");
    await page.waitForTimeout(500);
    await page.keyboard.press("m");
    await expect(inspector.steps).toHaveCount(count);
    await expect(inspector.steps.last()).not.toContainText(/type|pressKeys/);
    await page.reload();
    await expect(inspector.steps).toHaveCount(count);
    await expect(inspector.liveScreen).toBeVisible();
  }
});

test("an element boxed on the live screen is scored as the screen changes", async ({ inspector, launch }) => {
  const program = await launch();
  await expect(inspector.liveScreen).toBeVisible();
  await inspector.button("Cache").click();
  await inspector.button("Cache an element").click();
  await expect(inspector.caption).toContainText("Drag a box");
  await inspector.drag(await inspector.at({ x: 1160, y: 24 }), await inspector.at({ x: 1330, y: 72 }));
  await expect(inspector.panel.locator("output")).toHaveText("1.000");

  const client = await SandboxClient.connect(program.sandbox);
  await client.evaluate("document.querySelector('#save').style.visibility = 'hidden'");
  client.close();
  await expect(inspector.panel.locator("output")).toHaveText("0.000");
  await expect(inspector.panel.locator(".badge").first()).toHaveText("miss");
});

test("the wheel, a double click, a paste and a native list work as on the page itself, with no wait between", async ({
  page,
  inspector,
  launch,
}) => {
  const program = await launch();
  await expect(inspector.liveScreen).toBeVisible();
  const client = await SandboxClient.connect(program.sandbox);
  await client.evaluate(`document.body.innerHTML = '<style>body > * { position: fixed; font-size: 30px }</style>'
    + '<input id=field style="top:0;left:0;height:100px" ondblclick="window.doubled = true">'
    + '<select id=list style="top:200px;left:0;width:300px;height:60px"><option>One<option style="height:200px">Two</select>'
    + '<div id=pane style="top:0;right:0;width:300px;height:300px;overflow:auto"><p style="height:3000px"></div>'`);

  await page.mouse.dblclick(...(await inspector.at({ x: 100, y: 50 })));
  await expect.poll(() => client.evaluate("window.doubled")).toBe(true);
  await page.context().grantPermissions(["clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText("Grüße"));
  await page.keyboard.press("Control+v");
  await expect.poll(() => client.evaluate("field.value")).toBe("Grüße");
  await page.mouse.move(...(await inspector.at({ x: 1200, y: 150 })));
  await page.mouse.wheel(0, 250);
  await expect.poll(() => client.evaluate("pane.scrollTop")).toBeGreaterThan(0);
  await page.mouse.click(...(await inspector.at({ x: 100, y: 230 })));
  await expect.poll(() => client.evaluate("list.matches(':open')")).toBe(true);
  await page.mouse.click(...(await inspector.at({ x: 100, y: 400 })));
  await expect.poll(() => client.evaluate("list.value")).toBe("Two");
  client.close();

  // The SDK's rule sees no change in the double click, and would have gone on to its timeout.
  await expect(inspector.steps.first()).toContainText(/doubleClick.*what-if/);
});

test("a tab whose program was restarted says so, and stops trying", async ({ page, inspector, launch }) => {
  const first = await launch();
  await expect(inspector.liveScreen).toBeVisible();
  await inspector.button("Disconnect").click();
  await inspector.button("Connect").click();
  await inspector.button("Use this server's sandbox").click();
  await expect(inspector.liveScreen).toBeVisible();
  await first.stop();
  const second = await startStillframe(["--port", new URL(first.origin).port]);
  try {
    await expect(inspector.alert).toContainText("The token is new at each start");
    await expect(page.getByRole("banner")).not.toContainText("Reconnecting");
  } finally {
    await second.stop();
  }
});
