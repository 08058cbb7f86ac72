// What surrounds every view: the menu, the archive's notice, and the keys that work everywhere.

import { undo } from "./edits/decisions.js";
import { go, link } from "./lib/address.js";
import { request } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { shortcuts } from "./lib/keys.js";
import { canEdit, session } from "./lib/session.js";
import { iconButton, section } from "./parts/controls.js";
import { openDialog } from "./parts/dialogs.js";
import { icon } from "./parts/icons.js";
import { notice } from "./parts/states.js";
import { attempt, clearToast } from "./parts/toasts.js";

const KEYS = {
  Everywhere: { "/": "Search", U: "Undo your last decision", "?": "These keys" },
  Player: {
    Space: "Play or pause",
    "← →": "Five seconds; in a lane, the next appearance",
    ", .": "One frame",
    "+ -": "Zoom the timeline",
    F: "Full screen",
  },
  Review: {
    "J K": "Next, previous",
    N: "Name",
    "Y X": "Yes, no",
    "M S": "Merge, split",
    "P O": "Play, open",
    "1 – 6": "Choose a queue",
  },
};

export function shell(signal, sections, health, restart) {
  const main = h("main", { tabindex: -1 });
  const links = new Map(
    [...sections].map(([name, { title, icon: drawing }]) => [
      name,
      h("a", { href: link(`/${name}`) }, icon(drawing), title),
    ]),
  );
  const signOut = async () => {
    await request("DELETE", "/session");
    clearToast();
    restart();
  };
  const menu = h(
    "header.menu",
    h("button.button.skip", { onclick: () => main.focus() }, "Skip to the content"),
    brand(),
    h("nav", { "aria-label": "Main" }, [...links.values()]),
    session.keys_required && h("small.account", `${session.name} · ${session.role}`),
    h(
      ".tools",
      iconButton("theme", "Switch between light and dark", switchTheme),
      iconButton("keys", "Keyboard shortcuts", showKeys),
      session.keys_required && iconButton("signOut", "Sign out", signOut),
    ),
  );
  const undoLast = () => canEdit() && attempt(undo);
  const search = () => {
    const first = main.querySelector("[role=search] input");
    return first ? first.focus() : go(link("/search"));
  };
  shortcuts(signal, { "?": showKeys, "/": search, u: undoLast, "ctrl+z": undoLast });

  const markCurrent = (current) => {
    for (const [name, element] of links) element.ariaCurrent = name === current ? "page" : null;
  };
  const content = h(".content", health.notice && notice(health.notice), main);
  return { element: h(".shell", menu, content), main, markCurrent };
}

export function brand() {
  return h(".brand", h("img", { src: "static/logo.svg", alt: "" }), h("span", "whowhere"));
}

export function restoreTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
}

/** Switching back to the system's own theme follows the system again. */
function switchTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  if (localStorage.getItem("theme") === other) localStorage.removeItem("theme");
  else localStorage.setItem("theme", other);
  restoreTheme();
}

function showKeys() {
  const key = (name) => (name === "–" ? name : h("kbd", name));
  const row = ([keys, meaning]) => [h("dt", keys.split(" ").map(key)), h("dd", meaning)];
  const group = ([title, keys]) => section(title, h("dl", Object.entries(keys).map(row)));
  openDialog("Keyboard shortcuts", () => h(".keys", Object.entries(KEYS).map(group)));
}
