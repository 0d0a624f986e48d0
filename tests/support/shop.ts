// A small site for tests of the recorder. `/slow?ms=N` answers late, and `/status/N` with that status.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

const HOME = `<!doctype html><title>Shop</title><body style="margin: 0; height: 2000px">
<button id="load" style="width: 100px; height: 40px" onclick="load()">Load</button>
<button id="save" onclick="fetch('/slow?ms=60000', { method: 'POST' }); fetch('/status/500?key=SECRET')">Save</button>
<button id="close" onclick="window.close()">Close</button>
<button id="tell" onclick="opener.orders.textContent = 'Told. '.repeat(300)">Tell</button>
<a id="open" href="/?popup" target="_blank" rel="opener">Open</a> <a id="next" href="/redirect">Next</a>
<input id="name"><input id="agree" type="checkbox"><select id="size"><option>S<option>L</select>
<iframe style="position: absolute; left: 600px; top: 300px; border: 0"
  srcdoc="<body style='margin: 0'><button style='width: 80px; height: 30px'>Inner</button>"></iframe>
<main id="orders" style="height: 200px"></main>
<p id="far" style="position: absolute; top: 1500px; width: 300px; height: 900px; background: teal">Far</p>
<script>
  async function load() {
    await (await fetch("/slow" + location.search)).text();
    orders.textContent = "An order. ".repeat(300);
  }
</script>`;

export interface Shop {
  origin: string;
  close(): void;
}

export async function startShop(): Promise<Shop> {
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://shop");
    if (pathname === "/") response.setHeader("content-type", "text/html").end(HOME);
    else if (pathname === "/redirect") response.writeHead(302, { location: "/" }).end();
    else if (pathname === "/slow")
      setTimeout(() => response.end("[]"), Number(searchParams.get("ms"))).unref();
    else response.writeHead(Number(pathname.split("/status/")[1] ?? 204)).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { origin, close: () => server.close().closeAllConnections() };
}
