// The inspector on screens that are not ours: another sandbox, a VNC desktop and a running test.

import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { record } from "stillframe/testdriver";
import { WebSocketServer } from "ws";
import { buttons } from "../support/demo.ts";
import { sessionText, stillframeJson } from "../support/sessions.ts";
import type { Stillframe } from "../support/stillframe.ts";
import { StandInClient } from "../support/testdriver.ts";
import { startDesktop } from "../support/vnc.ts";
import { expect, flat, test } from "./support.ts";

/** Speaks TestDriver's protocol and no more. Its replies overtake each other. */
async function startPlainSandbox() {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const heard: Record<string, unknown>[] = [];
  let level = 40;
  server.on("connection", (socket) => {
    socket.send(JSON.stringify({ type: "sandbox.progress", step: "boot", message: "Booting" }));
    socket.on("message", (text) => {
      const request = JSON.parse(text.toString());
      heard.push(request);
      if (request.type === "leftClick") level += 70;
      const replies: Record<string, () => object> = {
        authenticate: () =>
          request.apiKey === "right-key"
            ? { success: true }
            : { error: true, errorMessage: `${request.apiKey} is no key` },
        "system.screenshot": () => ({ base64: flat(level).toString("base64") }),
        "system.network": () => ({
          out: { totalBytesReceived: level * 900, totalBytesSent: level },
        }),
        rightClick: () => ({ error: true, errorMessage: "no right button" }),
      };
      const reply = JSON.stringify({ requestId: request.requestId, ...replies[request.type]?.() });
      setTimeout(() => socket.send(reply), heard.length % 3 === 0 ? 90 : 0);
    });
  });
  const drop = () => server.clients.forEach((client) => client.terminate());
  return {
    address: `ws://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    heard,
    drop,
    stop: () => (drop(), server.close()),
  };
}

test("a plain sandbox is polled, and its errors and a dropped connection lose nothing", async ({
  page,
  inspector,
  openSample,
}) => {
  const sample = await openSample();
  const sandbox = await startPlainSandbox();
  await inspector.connect(sandbox.address, "wrong-key");
  await expect(inspector.alert).toContainText("The sandbox refused: (your key) is no key");

  await inspector.connect(sandbox.address, "right-key", "box-7");
  await expect(inspector.liveScreen).toBeVisible();
  expect(sandbox.heard).toContainEqual(expect.objectContaining({ type: "connect", sandboxId: "box-7" }));
  await expect(page.locator(".screen")).toHaveCSS("aspect-ratio", /^1\.6/);
  await page.mouse.click(...(await inspector.at({ x: 100, y: 100 }, 320)));
  await expect(inspector.steps).toContainText([/click at \d+, \d+.*(ok|slow)/]);

  await page.mouse.click(...(await inspector.at({ x: 100, y: 100 }, 320)), { button: "right" });
  await expect(inspector.alert).toContainText("did not take that input: no right button");
  await page.getByRole("button", { name: "Dismiss" }).last().click();

  sandbox.drop();
  await expect(page.getByRole("banner")).toContainText("Reconnecting");
  await expect(inspector.liveScreen).toBeVisible();
  await page.mouse.click(...(await inspector.at({ x: 200, y: 100 }, 320)));
  await expect(inspector.steps).toHaveText([/ok|slow/, /ok|slow/]);

  const kept = await page.evaluate(() =>
    JSON.stringify([location.href, { ...localStorage }, { ...sessionStorage }]),
  );
  expect(kept).not.toContain("right-key");
  expect(page.url()).not.toContain(sample.token);
  sandbox.stop();
});

test("a reload does not record the local sandbox into another screen's recording", async ({
  page,
  inspector,
  launch,
}, info) => {
  await launch();
  await expect(inspector.liveScreen).toBeVisible();
  await page.mouse.click(...(await inspector.at(buttons.tiny)));
  await expect(inspector.steps).toHaveCount(1);
  await expect(page).toHaveURL(/run=/);
  const ownAddress = page.url();
  await inspector.button("Disconnect").click();
  const sandbox = await startPlainSandbox();
  await inspector.connect(sandbox.address, "right-key", "box-7");
  await expect(page.locator(".screen")).toHaveCSS("aspect-ratio", /^1\.6/);
  const sessions = page.getByLabel("Session", { exact: true });
  await page.mouse.click(...(await inspector.at({ x: 100, y: 100 }, 320)));
  await expect(inspector.steps).toContainText([/click at/]);
  await expect(page).not.toHaveURL(ownAddress);

  await page.reload();
  sandbox.stop();
  await expect(inspector.button("Disconnect")).toBeVisible();
  await sessions.selectOption({ index: 0 });
  // The stage is drawn anew for the session, and again when its live frames come.
  await expect(inspector.steps).toContainText([/Tiny/]);
  await expect(inspector.caption).toContainText("Click, type or scroll");
  await expect(page.locator(".screen")).toHaveCount(1);
  await expect(inspector.liveScreen).toBeVisible();
  await page.mouse.click(...(await inspector.at(buttons.fade)));
  await expect(inspector.steps).toContainText([/Tiny/, /Fade/]);
  await expect(sessions.locator("option")).toHaveCount(2);
  await sessions.selectOption({ index: 1 });
  stillframeJson("convert", await inspector.save(info.outputPath("other.zip")), info.outputPath("other"));
  expect(sessionText(info.outputPath("other"))).not.toMatch(/\[1366,|Fade/);
});

test("a link alone never connects", async ({ page, inspector, openSample }) => {
  const sample = await openSample();
  const sandbox = await startPlainSandbox();
  const address = encodeURIComponent(sandbox.address);
  await page.goto(
    `${sample.origin}/?connect=${address}&sandbox=${address}&open=${address}#connect=${address}`,
  );
  await expect(inspector.alert).toContainText("could not be reached");
  expect(sandbox.heard).toEqual([]);
  sandbox.stop();
});

async function recordedClient(program: Stillframe, dir: string) {
  process.env.STILLFRAME_INSPECTORS = program.inspectors;
  const client = await new StandInClient({ redraw: true }).connect(program.sandbox, "delay=4000");
  return { client, recording: record(client, { name: "checkout", dir }) };
}

test("a running test streams its steps", async ({ page, inspector, launch }, info) => {
  const program = await launch();
  await expect(inspector.liveScreen).toBeVisible();
  const { client, recording } = await recordedClient(program, info.outputPath("sessions"));
  await client.click({ ...buttons.spinner, prompt: "the spinner button" });
  await expect(page.getByLabel("Session", { exact: true }).locator("option:checked")).toHaveText("checkout");
  await expect(inspector.steps).toContainText([/the spinner button.*early/]);
  await recording.stop({ passed: false });
  await client.disconnect();
  await expect(page.getByRole("banner")).toContainText("test failed");
});

test("a test does not take a live screen away from its user, and its selection outlives a reload", async ({
  page,
  inspector,
  launch,
}, info) => {
  const program = await launch();
  await expect(inspector.liveScreen).toBeVisible();
  await page.mouse.click(...(await inspector.at(buttons.tiny)));
  await expect(inspector.steps).toHaveCount(1);
  const { client, recording } = await recordedClient(program, info.outputPath("sessions"));
  for (const prompt of ["first", "second", "third"]) await client.click({ ...buttons.fade, prompt });
  await expect(inspector.liveScreen).toBeVisible();
  await inspector.button("Watch the test").click();
  await inspector.steps.filter({ hasText: "second" }).click();
  await expect(page).toHaveURL(/run=test-\d+&step=2/);
  await page.reload();
  await expect(inspector.steps.last()).toContainText("third");
  await expect(inspector.selectedStep).toContainText("second");
  await recording.stop({ passed: true });
  await client.disconnect();
});

test("a window's change settles on a VNC desktop, and a test's actions join its frames", async ({
  page,
  inspector,
  launch,
}, info) => {
  const program = await launch();
  const desktop = await startDesktop({ token: "desk-1" });
  try {
    await expect(inspector.liveScreen).toBeVisible();
    await inspector.button("Disconnect").click();
    const data = btoa(JSON.stringify({ url: desktop.page.split("?")[0], token: "desk-1" }));
    await inspector.connect(`http://viewer.invalid/index.html?data=${encodeURIComponent(data)}`, "guess");
    await expect(inspector.alert).toContainText("the password is wrong");
    await inspector.connect(desktop.socket, desktop.password);
    await expect(inspector.caption).toContainText("800x600");

    await page.waitForTimeout(1000);
    await page.keyboard.press("m");
    await expect(inspector.steps).toHaveCount(1);
    desktop.showWindow("#d03020");
    await expect(inspector.steps).toContainText([/(ok|slow).*what-if/]);
    await expect(inspector.fact("Ready")).toHaveText(/^[1-9][\d,]* ms$/);

    await page.waitForTimeout(2000);
    desktop.showWindow("#2030d0", "200x200+500+300");
    await inspector.button("Use as steps").click();
    await expect(inspector.steps).toHaveCount(2);

    const { client, recording } = await recordedClient(program, info.outputPath("sessions"));
    await client.click({ ...buttons.fade, prompt: "the fade button" });
    await expect(inspector.steps.last()).toContainText("the fade button");
    await expect(page.getByLabel("Session", { exact: true }).locator("option:checked")).toContainText(
      "Desktop",
    );
    // With less than this to go by, the verdict would be unknown.
    await page.waitForTimeout(2000);
    await recording.stop({ passed: true });
    await client.disconnect();

    await expect(inspector.steps.last()).toContainText("end of the test");
    await page.waitForTimeout(500);
    desktop.showWindow("#20d030", "300x200+100+350");
    await page.waitForTimeout(1500);
    await inspector.button("Disconnect").click();
    await expect(inspector.steps.filter({ hasText: "the fade button" })).toContainText(/ok|slow/);
  } finally {
    await desktop.stop();
  }
});
