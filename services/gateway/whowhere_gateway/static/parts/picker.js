// A field that completes the name of a person or a place, with pictures.

import { get } from "../lib/api.js";
import { fill, h, uniqueId } from "../lib/dom.js";
import { count, joined } from "../lib/format.js";
import { caption, placeSummary } from "./cards.js";
import { frame, portrait } from "./pictures.js";

const OFFERED = 7;

export const PEOPLE = {
  address: "/people",
  picture: (person) => portrait(person.portrait_url),
  detail: (person) => joined(person.role, count(person.video_count, "video"), person.collection),
};
export const PLACES = {
  address: "/locations",
  picture: (place) => frame(place.thumbnail_url),
  detail: placeSummary,
};

/** With `free`, a name that is not offered may be typed, so Enter takes only what was arrowed to. */
export function picker(kind, { label, onPick, free = false, except = [], attributes }) {
  const list = h("ul.options", { role: "listbox", id: uniqueId(), "aria-label": label });
  const nothing = h("p.options", { role: "status" });
  let [items, active, latest] = [[], -1, null];

  function show(found, message) {
    items = found;
    fill(list, items.map(option));
    fill(nothing, message);
    input.ariaExpanded = String(items.length > 0);
    highlight(free || !input.value.trim() ? -1 : 0);
  }

  function option(item) {
    const onmousedown = (event) => event.preventDefault();
    const options = { role: "option", id: uniqueId(), onmousedown, onclick: () => pick(item) };
    return h("li", options, kind.picture(item), caption(item.name, kind.detail(item)));
  }

  function highlight(index) {
    active = index;
    [...list.children].forEach((row, at) => (row.ariaSelected = String(at === index)));
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  }

  function offer() {
    const q = input.value.trim();
    const asked = (latest = get(kind.address, { q, named: true, limit: OFFERED }).then(
      ({ results }) => {
        const found = results.filter((item) => !except.includes(item.id));
        const message = !free && !found.length && (q ? "No name matches." : "No names to offer.");
        if (asked === latest) show(found, message);
      },
      (error) => asked === latest && show([], error.message),
    ));
  }

  function close() {
    latest = null;
    show([]);
  }

  function pick(item) {
    close();
    input.value = "";
    onPick(item);
  }

  async function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      if (items.length) highlight((Math.max(active + step, -1) + items.length) % items.length);
      else offer();
    } else if (event.key === "Escape" && items.length) {
      event.preventDefault();
      close();
    } else if (event.key === "Enter" && !event.isComposing && (!free || items[active])) {
      event.preventDefault();
      if (!free) await latest; // A quick typist is ahead of the list.
      if (items[active]) pick(items[active]);
    }
  }

  const input = h("input", {
    role: "combobox",
    autocomplete: "off",
    "aria-label": label,
    "aria-autocomplete": "list",
    "aria-controls": list.id,
    "aria-expanded": false,
    oninput: () => {
      highlight(-1);
      offer();
    },
    onclick: offer,
    onblur: close,
    onkeydown,
    ...attributes,
  });
  return { element: h(".picker", input, list, nothing), input };
}
