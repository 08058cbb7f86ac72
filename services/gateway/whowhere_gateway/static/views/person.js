// One person: how much they are seen, with whom, where, and why they have their name.

import * as edit from "../edits/people.js";
import { examplesSection, teachFromPictures } from "../edits/teaching.js";
import { link, personLink, placeLink, setTitle } from "../lib/address.js";
import { get, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, duration, joined, personName } from "../lib/format.js";
import { shortcuts } from "../lib/keys.js";
import { canEdit, canErase } from "../lib/session.js";
import { caption } from "../parts/cards.js";
import { button, iconButton, linkButton, section } from "../parts/controls.js";
import { exportShots } from "../parts/exporting.js";
import { PEOPLE } from "../parts/picker.js";
import { portrait } from "../parts/pictures.js";
import { live, paged } from "../parts/regions.js";
import { shotGrid, tickBar, Ticks } from "../parts/shots.js";
import { BASES, evidence } from "./person-evidence.js";

export async function personView({ id, signal }) {
  const address = path`/people/${id}`;
  let person = await get(address, {}, signal);
  let fresh = person;
  const [company, whyTitle] = [h(".company"), h("h2")];
  const load = async (wanted) => {
    person = fresh ?? (await get(address, {}, wanted));
    fresh = null;
    return person;
  };
  const top = live(signal, load, () => {
    setTitle(personName(person));
    fill(whyTitle, person.name ? "Why this name" : "Where they were found");
    fill(company, companyOf(person));
    return profile(person);
  });

  const ticks = new Ticks();
  const appearances = paged(signal, {
    limit: 24,
    load: (paging, wanted) => get(`${address}/appearances`, paging, wanted),
    render: (found) =>
      shotGrid(found, ticks, (seen) =>
        joined(BASES[seen.linked_by], seen.speaking >= 0.5 && "Speaking"),
      ),
    none: () => h("p.muted", "They are not seen in any video."),
  });
  const onFaces = (decide) => (seen) => decide(person, seen.map(edit.momentOf));
  const view = h(".person-view");
  const bar = tickBar(signal, view, ticks, "appearance", [
    canEdit() && ["It is them", onFaces(edit.confirmFaces), { icon: "check" }],
    canEdit() && ["Not them", onFaces(edit.rejectFaces), { icon: "close" }],
    canEdit() && ["Someone else", onFaces(edit.reassignFaces), { icon: "split" }],
    ["Export", (seen) => exportShots(seen, personName(person)), { icon: "export" }],
  ]);
  if (canEdit()) {
    shortcuts(signal, {
      n: () => edit.namePerson(person),
      m: () => edit.chooseMerge(person),
      s: () => edit.chooseSplit(person),
    });
  }
  return fill(
    view,
    top.element,
    h(
      ".facts",
      h(
        "section.panel",
        whyTitle,
        evidence(signal, id, () => person),
      ),
      company,
    ),
    section("Appearances", appearances.element),
    examplesSection(signal, PEOPLE, person),
    bar,
  );
}

function profile(person) {
  const { name, role, collection, authority_id, aliases, confirmed } = person;
  const figure = ([label, value]) => h("div", h("dt", label), h("dd", value));
  const figures = [
    ["On screen", duration(person.screen_ms)],
    ["Speaking", duration(person.speaking_ms)],
    ["Videos", person.video_count.toLocaleString()],
    ["Shots", person.shots.toLocaleString()],
  ];
  const also = aliases.length > 0 && `Also ${aliases.join(", ")}`;
  const naming = { icon: "edit", kind: name ? "" : "primary" };
  return h(
    "header.profile",
    portrait(person.portrait_url, "huge"),
    h(
      ".about",
      h(
        ".row",
        h("h1", { dir: "auto" }, personName(person)),
        confirmed && h("span.pill.good", "Confirmed"),
      ),
      h("p.muted", joined(role, collection && `Only in ${collection}`, authority_id, also)),
      h("dl.figures", figures.map(figure)),
    ),
    h(
      ".tools",
      linkButton("Search", link("/search", { person: person.id }), { icon: "search" }),
      canEdit() && [
        button(name ? "Rename" : "Name", () => edit.namePerson(person), naming),
        name && !confirmed && button("Confirm", () => edit.confirmName(person), { icon: "check" }),
        button("Merge", () => edit.chooseMerge(person), { icon: "merge" }),
        button("Split", () => edit.chooseSplit(person), { icon: "split" }),
        name &&
          iconButton("picture", "Add pictures of them", () => teachFromPictures(PEOPLE, person)),
      ],
      canErase() && iconButton("erase", "Erase this person", () => edit.erasePerson(person)),
    ),
  );
}

function companyOf({ id, seen_with, places }) {
  const row = (href, picture, name, shots, terms) =>
    h(
      "li.row",
      h("a.row", { href }, picture, caption(name)),
      h("a.together", { href: link("/search", terms) }, count(shots, "shot")),
    );
  const companion = (other) =>
    row(personLink(other.id), portrait(other.portrait_url), personName(other), other.shots, {
      person: [id, other.id],
    });
  const haunt = (place) =>
    row(placeLink(place.id), portrait(null, "", "place"), place.name, place.shots, {
      person: id,
      location: place.id,
    });
  const panel = (title, rows, none) =>
    h("section.panel", h("h2", title), rows.length ? h("ul", rows) : h("p.muted", none));
  return [
    panel("Seen with", seen_with.map(companion), "No one else."),
    panel("Seen in", places.map(haunt), "No named place."),
  ];
}
