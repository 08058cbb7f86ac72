// Working through a queue, one item at a time, from the keyboard.

import { go, link, setTitle } from "../lib/address.js";
import { get } from "../lib/api.js";
import { fill, h, refill, uniqueId } from "../lib/dom.js";
import { shortcuts } from "../lib/keys.js";
import { button, heading } from "../parts/controls.js";
import { live, paged } from "../parts/regions.js";
import { empty } from "../parts/states.js";
import { attempt } from "../parts/toasts.js";
import { QUEUES } from "./review-queues.js";

const NAMES = Object.keys(QUEUES);
const queueLink = (name) => link(`/review/${name}`);

export function reviewView({ id, signal }) {
  const name = NAMES.includes(id) ? id : NAMES[0];
  const queue = QUEUES[name];
  setTitle(queue.label);
  const list = h("ul.queue", {
    role: "listbox",
    tabindex: 0,
    "aria-label": queue.label,
    "data-key": "queue",
  });
  const detail = h("section.panel.case", { tabindex: -1, "aria-label": "The chosen item" });
  let [items, index, life, isDeciding] = [[], 0, null, false];

  function choose(wanted) {
    index = Math.max(0, Math.min(wanted, items.length - 1));
    [...list.children].forEach((row, at) => (row.ariaSelected = String(at === index)));
    list.setAttribute("aria-activedescendant", list.children[index].id);
    list.children[index].scrollIntoView({ block: "nearest" });
    life?.abort();
    life = new AbortController();
    const [item, shown] = [items[index], AbortSignal.any([signal, life.signal])];
    const control = ([keys, label, work], at) => {
      // Until a decision is answered and the list has loaded again, the item on show is stale.
      const guarded = async () => {
        if (isDeciding || region.element.ariaBusy) return;
        isDeciding = true;
        await attempt(work);
        isDeciding = false;
      };
      const element = button(label, guarded, { key: keys[0], kind: at ? "" : "primary" });
      const press = (key) => [key.toLowerCase(), () => element.click()];
      shortcuts(shown, Object.fromEntries(keys.split(" ").map(press)));
      return element;
    };
    refill(
      detail,
      h("hgroup", h("h2", queue.title(item)), h("p.muted", queue.note(item))),
      h(".tools", queue.actions(item).map(control)),
      queue.body(item, shown),
    );
  }

  function step(by) {
    if (items[index + by]) return choose(index + by);
    const turn = region.element.querySelector(`.pager button:${by > 0 ? "last" : "first"}-child`);
    if (turn?.ariaDisabled !== "false") return;
    index = by > 0 ? 0 : Infinity;
    turn.click();
  }

  const region = paged(signal, {
    limit: 50,
    load: (paging, wanted) => get(queue.address, { ...queue.query, ...paging }, wanted),
    render: (found) => {
      items = found;
      const row = (item, at) =>
        h("li.row", { role: "option", id: uniqueId(), onclick: () => choose(at) }, queue.row(item));
      fill(list, items.map(row));
      queueMicrotask(() => {
        choose(index);
        if (document.activeElement.matches("main, body")) list.focus({ preventScroll: true });
      });
      return [list, detail];
    },
    none: () => {
      items = [];
      life?.abort();
      return empty("review", "Nothing to review here", queue.done);
    },
  });
  region.element.classList.add("desk");

  const [next, previous] = [() => step(1), () => step(-1)];
  const numbers = Object.fromEntries(
    NAMES.map((other, at) => [at + 1, () => go(queueLink(other))]),
  );
  shortcuts(signal, { j: next, arrowdown: next, k: previous, arrowup: previous, ...numbers });
  const key = (text) => h("kbd", text);
  const hint = h(
    "p.muted.hint",
    key("J"),
    key("K"),
    "move",
    key("U"),
    "undo",
    key("?"),
    "all keys",
  );
  return [heading("Review", hint), tabs(signal, name), region.element];
}

function tabs(signal, current) {
  const totals = new Map(NAMES.map((name) => [name, h("span.total")]));
  const tab = (name) =>
    h(
      "a",
      { href: queueLink(name), "aria-current": name === current ? "page" : null },
      QUEUES[name].label,
      totals.get(name),
    );
  const count = async ({ address, query }, wanted) =>
    (await get(address, { ...query, limit: 1 }, wanted)).total;
  const load = (wanted) => Promise.all(NAMES.map((name) => count(QUEUES[name], wanted)));
  live(signal, load, (counts) => {
    NAMES.forEach((name, at) => fill(totals.get(name), counts[at].toLocaleString()));
  });
  return h("nav.tabs", { "aria-label": "Queues" }, NAMES.map(tab));
}
