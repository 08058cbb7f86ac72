// Lanes that show who is seen and heard, and where. A lane is two paths, however long the video.

import { personLink, placeLink } from "../lib/address.js";
import { fill, h, refill, svg } from "../lib/dom.js";
import { count, duration, joined, personName, placeName } from "../lib/format.js";
import { nameOf } from "../lib/keys.js";
import { caption } from "../parts/cards.js";
import { button, filterBox, iconButton } from "../parts/controls.js";
import { portrait } from "../parts/pictures.js";
import { Ruler } from "./ruler.js";

const LANES_AT_A_TIME = 40;
const PLACES_IN_LEGEND = 12;
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** `show` takes the video's contents and a map of portraits, whenever they change. */
export function timeline(player) {
  const lanes = h("ul.lanes");
  const [legend, more] = [h(".legend"), h(".more")];
  const ruler = new Ruler(player, lanes);
  let [contents, portraits, words, limit] = [null, null, "", LANES_AT_A_TIME];

  function lane(key, label, head, spans, paths) {
    const starts = spans.map((span) => span.start_ms).sort((a, b) => a - b);
    const onkeydown = (event) => {
      const row = track.parentElement;
      const action = {
        arrowleft: () => jump(starts.findLast((ms) => ms < player.timeMs - 500)),
        arrowright: () => jump(starts.find((ms) => ms > player.timeMs)),
        arrowup: () => row.previousElementSibling?.lastChild.focus(),
        arrowdown: () => row.nextElementSibling?.lastChild.focus(),
      }[nameOf(event)];
      if (!action) return;
      event.preventDefault();
      action();
      describe(track);
    };
    const attributes = { role: "slider", tabindex: 0, "aria-label": label, "data-key": key };
    const drawing = svg("svg", { preserveAspectRatio: "none", "aria-hidden": true }, paths);
    const track = h(
      ".track",
      { ...attributes, onkeydown, onfocus: () => describe(track) },
      drawing,
    );
    describe(track);
    return h("li.lane", head, track);
  }

  function jump(timeMs) {
    if (timeMs !== undefined) player.seek(timeMs);
  }

  function describe(track) {
    track.ariaValueNow = Math.round((100 * player.timeMs) / player.durationMs);
    track.ariaValueText = player.timecode(player.timeMs);
  }

  function personLane(person) {
    const { appearances, speech, screen_ms, speaking_ms, person_id, colour } = person;
    const times = joined(
      screen_ms && `${duration(screen_ms)} seen`,
      speaking_ms && `${duration(speaking_ms)} heard`,
    );
    const head = h(
      `${person_id ? "a" : "span"}.lane-head.${person.name ? "" : "unnamed"}`,
      { href: person_id && personLink(person_id) },
      portrait(portraits.get(person_id)),
      caption(personName(person), times),
    );
    const paths = [bars(appearances, 2, 11, colour), bars(speech, 15, 4, "var(--heard)")];
    const label = `${personName(person)}: ${times}`;
    return lane(person.id, label, head, [...appearances, ...speech], paths);
  }

  function placesLane({ places }) {
    const found = places.length ? count(places.length, "place") : "None known here";
    const head = h("span.lane-head", portrait(null, "", "place"), caption("Places", found));
    const paths = places.map((place) => bars(place.shots, 4, 13, place.colour, placeName(place)));
    return lane(
      "places",
      `Places: ${found}`,
      head,
      places.flatMap((place) => place.shots),
      paths,
    );
  }

  function draw() {
    const people = contents.people.filter((person) => plain(personName(person)).includes(words));
    refill(lanes, placesLane(contents), people.slice(0, limit).map(personLane));
    const showMore = () => {
      limit += LANES_AT_A_TIME;
      draw();
    };
    const left = people.length - limit;
    const none = words ? "No one here has that name." : "No one was seen or heard.";
    refill(
      more,
      left > 0 && button("Show more people", showMore, { about: `${left} left` }),
      !people.length && h("p.muted", none),
    );
    const named = contents.places.filter((place) => place.name).slice(0, PLACES_IN_LEGEND);
    fill(
      legend,
      swatch("span.seen", "Seen"),
      swatch("span.heard", "Heard"),
      named.map(({ id, name, colour }) => swatch("a", name, placeLink(id), colour)),
    );
    ruler.draw();
  }

  const filter = filterBox("Find a person", "", (text) => {
    words = plain(text);
    draw();
  });
  const element = h(
    "section.timeline.panel",
    { "aria-label": "Timeline" },
    h(
      "header",
      filter,
      legend,
      iconButton("minus", "Zoom out", () => ruler.zoom(1 / 2)),
      iconButton("plus", "Zoom in", () => ruler.zoom(2)),
    ),
    ruler.element,
    more,
  );
  const show = (...latest) => {
    [contents, portraits] = latest;
    draw();
  };
  return { element, show, zoom: (factor) => ruler.zoom(factor) };
}

function bars(spans, top, height, colour, title) {
  const bar = ({ start_ms, end_ms }) =>
    `M${start_ms / 1000} ${top}H${end_ms / 1000}v${height}H${start_ms / 1000}z`;
  const attributes = { d: spans.map(bar).join(""), style: { color: colour } };
  return svg("path", attributes, title && svg("title", title));
}

function swatch(selector, label, href, colour) {
  return h(`${selector}.swatch`, { href, style: colour && { "--colour": colour } }, label);
}
