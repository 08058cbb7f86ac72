// Portraits and frames. Each has a stand-in, for when there is no picture.

import { path, url } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

export function portrait(address, size = "", standIn = "person") {
  return h(`span.portrait.${size}`, icon(standIn), image(address));
}

export function frame(address, ...badges) {
  return h("span.frame", icon("picture"), image(address), badges);
}

/** A frame with a box drawn on it. It takes the picture's own shape, so that the box fits. */
export function markedFrame(address, box) {
  if (!address) return frame(null);
  const mark = box && h("span.mark", { style: boxStyle(box) });
  return h("span.marked", h("img", { src: url(address), alt: "" }), mark);
}

export function frameAt(videoId, timeMs) {
  return path`/videos/${videoId}/thumbnail` + (timeMs == null ? "" : `?time_ms=${timeMs}`);
}

export function boxStyle([left, top, right, bottom]) {
  const shares = Object.entries({ left, top, width: right - left, height: bottom - top });
  return Object.fromEntries(shares.map(([name, share]) => [name, `${share * 100}%`]));
}

function image(address) {
  const onerror = (event) => event.target.remove();
  return address && h("img", { loading: "lazy", src: url(address), alt: "", onerror });
}
