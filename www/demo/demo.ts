// `npm run demo` compiles demo.ts to demo.js, which is committed so that installing needs no Node.

/** What the page itself knows of the last case. Times are Unix milliseconds. */
export interface Progress {
  name: string;
  clickedAt: number;
  /** When the final content was painted; null until then. */
  readyAt: number | null;
}

declare global {
  var demo: Progress | undefined;
}

interface Order {
  customer: string;
  status: string;
  total: string;
}

const query = new URLSearchParams(location.search);
const variants = query.get("variant")?.split(",") ?? [];
let pagesLoaded = 0;

function element(selector: string, within: ParentNode = document): HTMLElement {
  const found = within.querySelector<HTMLElement>(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return found;
}

/** One of the `delay` values at random, plus up to `jitter`. */
function responseTime(): number {
  const choices = (query.get("delay") ?? "2400").split(",");
  const choice = Number(choices[Math.floor(Math.random() * choices.length)]);
  return Math.round(choice + Math.random() * Number(query.get("jitter")));
}

async function fetchOrders(delay: number): Promise<Order[]> {
  const response = await fetch(`orders?delay=${delay}`);
  const pages = (await response.json()) as Order[][];
  return pages[pagesLoaded++ % pages.length] ?? [];
}

function showOrders(orders: Order[]): void {
  const template = element("#order") as HTMLTemplateElement;
  const rows = orders.map(({ customer, status, total }) => {
    const row = document.importNode(template.content, true);
    element(".customer", row).textContent = customer;
    element(".status", row).textContent = element(".status", row).dataset.status = status;
    element(".total", row).textContent = total;
    return row;
  });
  element("#rows").replaceChildren(...rows);
  element("#orders").dataset.shows = "rows";
}

async function loadBehind(placeholder: "spinner" | "skeleton"): Promise<void> {
  element("#orders").dataset.shows = placeholder;
  showOrders(await fetchOrders(responseTime()));
}

async function transition(selector: string): Promise<void> {
  const target = element(selector);
  target.classList.toggle("on");
  await Promise.allSettled(target.getAnimations({ subtree: true }).map(({ finished }) => finished));
}

const cases: Record<string, () => unknown> = {
  fade: () => transition("#chart"),
  slide: () => transition("#drawer"),
  spinner: () => loadBehind("spinner"),
  skeleton: () => loadBehind("skeleton"),
  tiny: () => (element("#unread").textContent = String((Number(element("#unread").textContent) % 9) + 1)),
  loop: () => element("#live").classList.toggle("on"),
};

async function play(name: string): Promise<void> {
  const progress: Progress = { name, clickedAt: Date.now(), readyAt: null };
  globalThis.demo = progress;
  await cases[name]?.();
  await new Promise(requestAnimationFrame);
  progress.readyAt = Date.now();
}

for (const name of Object.keys(cases)) {
  element(`#${name}`).addEventListener("click", () => void play(name));
}
if (variants.includes("delete")) element("#save").textContent = "Delete order";
element("#banner").hidden = !variants.includes("banner");
const first = await fetchOrders(0);
if (variants.includes("row")) first.unshift({ customer: "Juniper Deli", status: "Paid", total: "$96.00" });
showOrders(first);
