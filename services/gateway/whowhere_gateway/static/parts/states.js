// What stands in for content that is on its way, absent or refused.

import { h } from "../lib/dom.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";

export function loading() {
  return h(".loading", { role: "progressbar", "aria-label": "Loading" });
}

export function empty(drawing, title, advice, ...actions) {
  return h(
    ".empty",
    h(".emblem", icon(drawing)),
    h("h2", title),
    advice && h("p", advice),
    h(".tools", actions),
  );
}

export function failed(error, retry) {
  const isMissing = error.problem?.status === 404;
  const title = isMissing ? "Not in the archive" : "That did not work";
  const again = !isMissing && button("Try again", retry);
  return h("div", { role: "alert" }, empty("alert", title, error.message, again));
}

export function notice(...content) {
  return h(".notice", { role: "note" }, icon("alert"), h("span", content));
}
