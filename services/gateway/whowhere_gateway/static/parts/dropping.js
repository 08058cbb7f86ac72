// Taking files that are dropped, or chosen in the system's dialog.

import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

export const PICTURES = "image/*,.heic,.heif";

export function acceptDrops(element, onFiles) {
  element.addEventListener("dragover", (event) => {
    if (event.dataTransfer.types.includes("Files")) element.classList.add("dropping");
  });
  element.addEventListener("dragleave", () => element.classList.remove("dropping"));
  element.addEventListener("drop", ({ dataTransfer }) => {
    element.classList.remove("dropping");
    if (dataTransfer.files.length) onFiles([...dataTransfer.files]);
  });
  return element;
}

/** A file that is dropped beside its target would otherwise replace the page. */
export function catchStrayDrops() {
  for (const type of ["dragover", "drop"]) {
    addEventListener(type, (event) => {
      if (event.dataTransfer.types.includes("Files")) event.preventDefault();
    });
  }
}

export function fileInput(label, onFiles, attributes) {
  const onchange = ({ target }) => {
    if (target.files.length) onFiles([...target.files]);
    target.value = "";
  };
  return h("input.unseen", { type: "file", "aria-label": label, onchange, ...attributes });
}

export function dropZone({ label, hint, accept, onFiles }) {
  const input = fileInput(label, onFiles, { accept, multiple: true });
  const words = [h("strong", label), h("small", hint)];
  return acceptDrops(h("label.drop-zone", h("span.emblem", icon("add")), words, input), onFiles);
}
