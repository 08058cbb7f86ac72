// Asking for a name, which may be that of a person or a place already known.

import { fill, h } from "../lib/dom.js";
import { caption } from "../parts/cards.js";
import { picker } from "../parts/picker.js";

/**
 * `read()` gives `{name, known}`, where `known` is what was picked from the list.
 * `consequence` says, before it is confirmed, what picking one will do.
 */
export function nameField(kind, { value, except, free = true, consequence }) {
  const chosen = h(".chosen", { role: "status" });
  let known = null;

  function onPick(item) {
    known = item;
    input.value = item.name;
    fill(chosen, kind.picture(item), caption(item.name, consequence));
    input.form.querySelector("footer .primary").focus();
  }

  const attributes = { value, required: true, maxlength: 200, onfocus: () => input.select() };
  const { element, input } = picker(kind, { label: "Name", free, except, onPick, attributes });
  input.addEventListener("input", () => {
    known = null;
    fill(chosen);
  });

  function read() {
    if (!free && !known) throw new Error("Choose a name from the list.");
    return { name: input.value.trim(), known };
  }

  return { element: h(".field", h("span", "Name"), element, chosen), read };
}
