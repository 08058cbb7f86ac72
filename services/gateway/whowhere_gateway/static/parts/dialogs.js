// Modal dialogs. The browser keeps the focus inside one, and gives it back afterwards.

import { fill, h, uniqueId } from "../lib/dom.js";
import { iconButton } from "./controls.js";

/** `content` is given the dialog, and a signal that aborts when it closes. */
export function openDialog(title, content, kind = "") {
  const id = uniqueId();
  const life = new AbortController();
  const dialog = h(`dialog.${kind}`, { "aria-labelledby": id });
  const close = iconButton("close", "Close", () => dialog.close());
  dialog.addEventListener("close", () => {
    life.abort();
    dialog.remove();
  });
  fill(dialog, h("header", h("h2", { id }, title), close), content(dialog, life.signal));
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("[data-first], input, select")?.focus();
  return dialog;
}

/**
 * A form. It resolves with what `submit` returns, or with nothing if it is cancelled.
 * If `submit` fails the form stays open, with all that was typed, and says why.
 */
export function ask({ title, body, verb, submit, danger = false, kind }) {
  return new Promise((resolve) => {
    let result;
    const content = (dialog, signal) => {
      signal.addEventListener("abort", () => resolve(result));
      const failure = h("p.failure", { role: "alert" });
      const cancel = { type: "button", "data-first": danger, onclick: () => dialog.close() };
      const confirm = h(`button.button.${danger ? "danger" : "primary"}`, verb);
      const onsubmit = async (event) => {
        event.preventDefault();
        if (confirm.ariaBusy) return;
        confirm.ariaBusy = "true";
        try {
          result = await submit(Object.fromEntries(new FormData(event.target)));
          dialog.close();
        } catch (error) {
          fill(failure, error.message);
        }
        confirm.ariaBusy = null;
      };
      const footer = h("footer", h("button.button", cancel, "Cancel"), confirm);
      return h(
        "form",
        { onsubmit },
        body instanceof Function ? body(signal) : body,
        failure,
        footer,
      );
    };
    openDialog(title, content, kind);
  });
}
