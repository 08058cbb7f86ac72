// Buttons, fields and headings.

import { h } from "../lib/dom.js";
import { icon } from "./icons.js";
import { attempt } from "./toasts.js";

const TYPING_PAUSE_MS = 150;

/** While its work runs it ignores presses. It is not disabled, which would drop the focus. */
export function button(label, work, { icon: drawing, kind = "", key, about } = {}) {
  const onclick = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    await attempt(work);
    element.ariaBusy = null;
  };
  const spoken = about && `${label}: ${about}`;
  const element = h(
    `button.button.${kind}`,
    { type: "button", onclick, "aria-label": spoken, "data-key": spoken ?? label },
    drawing && icon(drawing),
    label,
    key && h("kbd", { "aria-hidden": true }, key),
  );
  element.ariaKeyShortcuts = key ?? null;
  return element;
}

export function iconButton(drawing, label, work) {
  const onclick = () => attempt(work);
  const attributes = { type: "button", title: label, "aria-label": label, "data-key": label };
  return h("button.quiet", { ...attributes, onclick }, icon(drawing));
}

export function linkButton(label, href, { icon: drawing, kind = "" } = {}) {
  return h(`a.button.${kind}`, { href }, drawing && icon(drawing), label);
}

export function field(label, control, hint) {
  return h("label.field", h("span", label), control, hint && h("small", hint));
}

export function checkbox(label, attributes) {
  return h("label.check", h("input", { type: "checkbox", ...attributes }), label);
}

/** `options` is a list of `[value, label]`. */
export function select(options, chosen, attributes = {}) {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  return h("select", attributes, options.map(option));
}

export function filterBox(label, value, onText, drawing = "search") {
  let pause;
  const oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(() => input.isConnected && onText(input.value.trim()), TYPING_PAUSE_MS);
  };
  const input = h("input", { type: "search", placeholder: label, value, oninput });
  input.ariaLabel = label;
  return h("label.box", icon(drawing), input);
}

export function progressBar(label, share) {
  return h("progress", { "aria-label": label, max: 1, value: share });
}

export function heading(title, ...tools) {
  return h("header.heading", h("h1", title), h(".tools", tools));
}

export function section(title, ...content) {
  return h("section", { "aria-label": title }, h("h2", title), content);
}
