// One place: its shots, and what it was taught from.

import { confirmShots, namePlace, rejectShots, splitShots } from "../edits/places.js";
import { examplesSection, teachFromPictures } from "../edits/teaching.js";
import { link, setTitle } from "../lib/address.js";
import { get, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { date, joined, placeName } from "../lib/format.js";
import { canEdit } from "../lib/session.js";
import { placeSummary } from "../parts/cards.js";
import { button, linkButton, section } from "../parts/controls.js";
import { exportShots } from "../parts/exporting.js";
import { PLACES } from "../parts/picker.js";
import { frame } from "../parts/pictures.js";
import { live, paged } from "../parts/regions.js";
import { shotGrid, tickBar, Ticks } from "../parts/shots.js";

export async function placeView({ id, signal }) {
  const load = (wanted) => get(path`/locations/${id}`, {}, wanted);
  let place = await load(signal);
  const top = live(signal, load, (latest) => {
    place = latest;
    setTitle(placeName(place));
    return profile(place);
  });
  const ticks = new Ticks();
  const shots = paged(signal, {
    limit: 24,
    load: (paging, wanted) => get("/search", { location: id, ...paging }, wanted),
    render: (found) =>
      shotGrid(found, ticks, (shot) => joined(shot.collection, date(shot.aired_on))),
    none: () => h("p.muted", "It has not been found in any video. More examples may help."),
  });
  const view = h(".place-view");
  const bar = tickBar(signal, view, ticks, "shot", [
    canEdit() && ["It is here", (chosen) => confirmShots(place, chosen), { icon: "check" }],
    canEdit() && ["Not here", (chosen) => rejectShots(place, chosen), { icon: "close" }],
    canEdit() && ["Somewhere else", (chosen) => splitShots(place, chosen), { icon: "split" }],
    ["Export", (chosen) => exportShots(chosen, placeName(place)), { icon: "export" }],
  ]);
  const examples = examplesSection(signal, PLACES, place);
  return fill(view, top.element, section("Shots", shots.element), examples, bar);
}

function profile(place) {
  const naming = { icon: "edit", kind: place.name ? "" : "primary" };
  return h(
    "header.profile",
    frame(place.thumbnail_url),
    h(".about", h("h1", { dir: "auto" }, placeName(place)), h("p.muted", placeSummary(place))),
    h(
      ".tools",
      linkButton("Search", link("/search", { location: place.id }), { icon: "search" }),
      canEdit() && [
        button(place.name ? "Rename" : "Name", () => namePlace(place), naming),
        button("Merge", () => namePlace(place, { mergeOnly: true }), { icon: "merge" }),
        place.name &&
          button("Add pictures", () => teachFromPictures(PLACES, place), { icon: "picture" }),
      ],
    ),
  );
}
