// A small site with one race for each test in `fixtures/playwright/races.test.mjs`.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

const SLOW_MS = 2500;

const page = (body: string): string =>
  `<!doctype html><title>Depot</title><body style="margin: 0; font: 24px sans-serif">${body}`;

const home = (name: string, slideMs: number): string =>
  page(`<a href="/parcels" style="display: block; height: 50px">Parcels</a>
<a href="/item/stale" style="display: block; height: 50px">Stale</a>
<a href="/confirm">Delete</a>
<button onclick="load()">Load</button> <button onclick="report()">Report</button>
<input id="city" oninput="suggest()" onkeydown="if (event.key === 'Enter') picked.textContent = best">
<input id="named" value="${name}">
<button onclick="fetch('/api/name/7', { method: 'PUT', body: named.value })">Save</button>
<button onclick="tray.style.left = 0">Open</button>
<p id="picked">Nowhere</p><p id="total">No total</p><p id="status"></p><ul></ul>
<div id="tray" style="position: fixed; top: 300px; left: 100%; width: 100%; height: 300px;
  background: repeating-linear-gradient(90deg, teal 0 310px, navy 0 470px); transition: left ${slideMs}ms linear"></div>
<script>
  let best = "Nowhere";
  const get = async (path) => (await fetch(path)).text();
  const suggest = async () => (best = await get("/api/cities?q=" + city.value));
  const report = async () => (document.querySelector("#status").textContent = await get("/api/report"));
  async function load() {
    total.textContent = await get("/api/orders");
    document.querySelector("ul").innerHTML = "<li>An order".repeat(3);
  }
  setInterval(() => get("/api/ping"), 400);
</script>`);

export interface Depot {
  origin: string;
  /** Whether each race is lost. */
  isSlow: boolean;
  close(): void;
}

export async function startDepot(): Promise<Depot> {
  let name = "";
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://depot");
    const answer = (body: string): void =>
      void response
        .setHeader("content-type", pathname.endsWith(".js") ? "text/javascript" : "text/html")
        .end(body);
    const late = (body: () => string): void => {
      const timer = setTimeout(() => answer(body()), depot.isSlow ? SLOW_MS : 0);
      response.on("close", () => clearTimeout(timer));
    };
    const routes: Record<string, () => void> = {
      "/": () => answer(home(name, depot.isSlow ? SLOW_MS : 50)),
      "/parcels": () =>
        late(() => page(`<a href="/item/fresh" style="display: block; margin-top: 50px">Fresh</a>`)),
      "/confirm": () => answer(page(`<button>Keep it</button><script async src="/keep.js"></script>`)),
      "/keep.js": () =>
        late(() => `document.querySelector("button").onclick = () => document.body.append("Kept");`),
      "/api/orders": () => late(() => "3 orders"),
      "/api/cities": () => late(() => "Lisbon"),
      "/api/report": () => late(() => "Done"),
      "/api/name/7": () => request.on("data", (body) => late(() => (name = String(body)))),
    };
    (routes[pathname] ?? (() => answer(page(`<h1>${pathname.split("/").at(-1)}</h1>`))))();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const depot = { origin, isSlow: false, close: () => server.close().closeAllConnections() };
  return depot;
}
