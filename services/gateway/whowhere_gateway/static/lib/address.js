// The part of the address after `#`, which holds the view and all that it shows.

import { queryString } from "./api.js";

export function link(address, parameters) {
  return `#${address}${queryString(parameters)}`;
}

export const personLink = (id) => link(`/people/${id}`);
export const placeLink = (id) => link(`/places/${id}`);
export const videoLink = (id, timeMs) => link(`/videos/${id}`, { t: timeMs });

export function currentAddress() {
  const { pathname, searchParams } = new URL(`page:${location.hash.slice(1)}`);
  const [, section = "", id] = pathname.split("/");
  return { section, id, query: searchParams };
}

export function go(target) {
  location.hash = target;
}

/** Puts a view's state in the address, without showing the view anew. */
export function remember(parameters, { newEntry = false } = {}) {
  const { query } = currentAddress();
  const kept = Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));
  const target = link(location.hash.slice(1).split("?")[0], { ...kept, ...parameters });
  if (target !== location.hash) history[newEntry ? "pushState" : "replaceState"](null, "", target);
}

export function setTitle(title) {
  document.title = `${title} · whowhere`;
}
