// A short message about what has just happened. Screen readers say it.

import { fill, h } from "../lib/dom.js";
import { icon } from "./icons.js";

const SHOWN_MS = 10_000;
const region = document.getElementById("toasts");

export function toast(message, { action, failed = false } = {}) {
  const dismiss = h(
    "button.quiet",
    { "aria-label": "Dismiss", onclick: clearToast },
    icon("close"),
  );
  const text = [icon(failed ? "alert" : "check"), h("span", message)];
  const element = h(failed ? ".toast.failed" : ".toast", text, action, dismiss);
  fill(region, element);
  const expire = () => {
    if (element.matches(":hover, :focus-within")) setTimeout(expire, SHOWN_MS);
    else element.remove();
  };
  if (!failed) setTimeout(expire, SHOWN_MS);
}

export function clearToast() {
  fill(region);
}

/** Runs what a user asked for, and says why if it fails. */
export async function attempt(work) {
  try {
    return await work();
  } catch (error) {
    if (error.name !== "AbortError") toast(error.message, { failed: true });
  }
}
