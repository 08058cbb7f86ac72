// How a person, a place or a video looks in a list.

import { personLink, placeLink, videoLink } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { clock, count, date, joined, personName, placeName, videoName } from "../lib/format.js";
import { frame, frameAt, portrait } from "./pictures.js";

export function grid(kind, items) {
  const cell = (item) => h("li", item);
  return h(`ul.grid.${kind}`, items.map(cell));
}

export function caption(title, ...details) {
  const line = (detail) => detail && h("small", detail);
  return h("span.caption", h("strong", { title, dir: "auto" }, title), details.map(line));
}

export function personCard(person, ...details) {
  return h(
    `a.card.person.${person.name ? "" : "unnamed"}`,
    { href: personLink(person.id), "data-key": person.id },
    portrait(person.portrait_url, "large"),
    caption(personName(person), ...details),
  );
}

export function placeSummary(place) {
  const extent = `${count(place.shot_count, "shot")} in ${count(place.video_count, "video")}`;
  return joined(extent, place.collection);
}

export function placeCard(place) {
  return h(
    `a.card.${place.name ? "" : "unnamed"}`,
    { href: placeLink(place.id), "data-key": place.id },
    frame(place.thumbnail_url),
    caption(placeName(place), placeSummary(place)),
  );
}

export function videoCard(video) {
  const { duration_ms } = video.info;
  const state = video.indexed_at ? `Added ${date(video.added_at)}` : "Not searchable yet";
  return h(
    "a.card",
    { href: videoLink(video.id), "data-key": video.id },
    frame(frameAt(video.id), duration_ms && h("span.badge.end", clock(duration_ms))),
    caption(videoName(video), joined(video.collection, date(video.aired_on)) || state),
  );
}
