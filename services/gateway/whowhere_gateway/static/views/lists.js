// All the videos, all the people and all the places.

import { teachFromPictures } from "../edits/teaching.js";
import { link, remember } from "../lib/address.js";
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { presence } from "../lib/format.js";
import { canEdit } from "../lib/session.js";
import { grid, personCard, placeCard, videoCard } from "../parts/cards.js";
import { button, filterBox, heading, linkButton, select } from "../parts/controls.js";
import { PEOPLE, PLACES } from "../parts/picker.js";
import { paged } from "../parts/regions.js";
import { empty } from "../parts/states.js";

const NAMED = [
  ["", "Named and unnamed"],
  ["true", "Named"],
  ["false", "Unnamed"],
];

export function addVideosButton() {
  return canEdit() && linkButton("Add videos", link("/add"), { icon: "add", kind: "primary" });
}

export function videosView(visit) {
  return listView(visit, {
    title: "Videos",
    address: "/videos",
    words: ["title", "Find a video"],
    action: addVideosButton(),
    render: (videos) => grid("frames", videos.map(videoCard)),
    none: ["video", "No videos yet", "Those that are added to the archive appear here."],
  });
}

export function peopleView(visit) {
  const card = (person) => personCard(person, person.role, presence(person));
  const orders = [
    ["", "Most seen first"],
    ["name", "By name"],
  ];
  return listView(visit, {
    title: "People",
    address: "/people",
    words: ["q", "Find a person"],
    choices: { named: ["Show", NAMED], order: ["Order", orders] },
    action: teachButton("Teach a face", PEOPLE),
    render: (people) => grid("people", people.map(card)),
    none: ["person", "No one yet", "Everyone who is seen or heard in a video appears here."],
  });
}

export function placesView(visit) {
  return listView(visit, {
    title: "Places",
    address: "/locations",
    words: ["q", "Find a place"],
    choices: { named: ["Show", NAMED] },
    action: teachButton("Teach a place", PLACES),
    render: (places) => grid("frames", places.map(placeCard)),
    none: [
      "place",
      "No places yet",
      "Those that recur appear here by themselves. An editor can also teach one, from pictures " +
        "or from a moment in a video.",
    ],
  });
}

function teachButton(label, kind) {
  const teach = () => teachFromPictures(kind);
  return canEdit() && button(label, teach, { icon: "picture", kind: "primary" });
}

function listView(
  { query, signal },
  { title, address, words, choices = {}, action, render, none },
) {
  const [wordsName, wordsLabel] = words;
  const names = [wordsName, ...Object.keys(choices)];
  const filters = Object.fromEntries(names.map((name) => [name, query.get(name) ?? ""]));
  const total = h("span.total", { role: "status" });
  const list = paged(signal, {
    inAddress: true,
    load: async (paging, wanted) => {
      const page = await get(address, { ...filters, ...paging }, wanted);
      fill(total, page.total.toLocaleString());
      return page;
    },
    render,
    none: () =>
      filters[wordsName] || filters.named
        ? empty("search", "Nothing matches", "Try fewer letters, or another filter.")
        : empty(...none),
  });
  const change = (name, value) => {
    filters[name] = value;
    remember(filters);
    list.restart();
  };
  const choice = ([name, [label, options]]) =>
    select(options, filters[name], {
      "aria-label": label,
      onchange: ({ target }) => change(name, target.value),
    });
  const filter = filterBox(wordsLabel, filters[wordsName], (text) => change(wordsName, text));
  return [
    heading([title, total], filter, Object.entries(choices).map(choice), action),
    list.element,
  ];
}
