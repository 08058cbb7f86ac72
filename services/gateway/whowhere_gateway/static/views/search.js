// Shots by person, place, words and picture. The address holds the query.

import { link, remember, setTitle } from "../lib/address.js";
import { form, get, path, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, date, joined, percent, personName, placeName } from "../lib/format.js";
import { grid, personCard, placeCard } from "../parts/cards.js";
import { button, heading, section } from "../parts/controls.js";
import { acceptDrops } from "../parts/dropping.js";
import { exportSearch, exportShots } from "../parts/exporting.js";
import { live, paged } from "../parts/regions.js";
import { shotGrid, tickBar, Ticks } from "../parts/shots.js";
import { empty, notice } from "../parts/states.js";
import { addVideosButton } from "./lists.js";
import { FILTERS, searchForm } from "./search-form.js";

const PLAIN_TERMS = ["text", ...FILTERS];

/** Kept from one search to the next, so that a sequence can be gathered from several. */
const ticks = new Ticks();

export async function searchView({ query, signal }) {
  const terms = await termsOf(query, signal);
  const view = h(".search");
  const results = h(".results");
  const summary = h("p", { role: "status" });
  let life;

  const title = () => {
    const { people, place, text, picture } = terms;
    const who = [...people.map((person) => person.label), picture?.name]
      .filter(Boolean)
      .join(" and ");
    return joined([who, place?.label].filter(Boolean).join(" in "), text);
  };

  function search() {
    life?.abort();
    life = new AbortController();
    const wanted = AbortSignal.any([signal, life.signal]);
    setTitle(title() || "Search");
    fill(summary);
    if (!title()) return fill(results, starters(wanted));
    const parameters = parametersOf(terms);
    const load = async (paging, loading) => {
      const asked = { ...parameters, ...paging };
      const page = await (terms.picture
        ? post("/search", form({ file: terms.picture, of: terms.of }), asked, loading)
        : get("/search", asked, loading));
      fill(summary, h("strong", count(page.total, "shot")), ` · ${title()}`);
      return page;
    };
    const exportAll = () => exportSearch(parameters, title());
    const render = (shots, { warnings }) => [
      !terms.picture && h(".all", button("Export all", exportAll, { icon: "export" })),
      warnings.map((warning) => notice(warning)),
      shotGrid(shots, ticks, detail),
    ];
    const none = ({ warnings }) => [
      warnings.map((warning) => notice(warning)),
      empty("search", "No shots found", "Remove a term, or lower the certainty under Filters."),
    ];
    fill(results, paged(wanted, { load, render, none, limit: 48, inAddress: true }).element);
  }

  const { element, takePicture } = searchForm(terms, () => {
    const isTyping = document.activeElement.type === "search";
    remember({ ...parametersOf(terms), offset: null }, { newEntry: !isTyping });
    search();
  });
  search();
  const exportTicked = [
    "Export",
    (shots) => exportShots(shots, title()),
    { icon: "export", kind: "primary" },
  ];
  const bar = tickBar(signal, view, ticks, "shot", [exportTicked]);
  fill(view, heading("Search"), element, h(".found", summary, results), bar);
  return acceptDrops(view, takePicture);
}

/** The address may hold names as well as ids. One that is unknown is left for the search to explain. */
async function termsOf(query, signal) {
  const find = (address, key, nameOf) =>
    get(address + path`/${key}`, { collection: query.get("collection") }, signal).then(
      (found) => ({ ...found, label: nameOf(found) }),
      () => ({ id: key, label: key }),
    );
  const location = query.get("location");
  const [place, ...people] = await Promise.all([
    location && find("/locations", location, placeName),
    ...query.getAll("person").map((key) => find("/people", key, personName)),
  ]);
  signal.throwIfAborted();
  return {
    people,
    place,
    ...Object.fromEntries(PLAIN_TERMS.map((name) => [name, query.get(name)])),
  };
}

function parametersOf(terms) {
  const plain = Object.fromEntries(PLAIN_TERMS.map((name) => [name, terms[name]]));
  if (!terms.people.length && !terms.picture) plain.speaking = null;
  return { person: terms.people.map(({ id }) => id), location: terms.place?.id, ...plain };
}

function detail({ parts, text, aired_on, collection }) {
  const scores = [
    ...parts.people.map((person) => [person.name?.split(" ").at(-1) ?? "Person", person.score]),
    ["Place", parts.location],
    ["Picture", parts.picture],
    ["Credits", parts.credits < 1 ? parts.credits : null],
  ].filter(([, score]) => score != null);
  const shares =
    scores.length > 1 ? scores.map(([name, score]) => `${name} ${percent(score)}`) : [];
  const isGuess = parts.people.some((person) => !person.named);
  return joined(isGuess && "Not confirmed", ...text, ...shares, collection, date(aired_on));
}

function starters(signal) {
  const top = (address, limit, wanted) => get(address, { named: true, limit }, wanted);
  const load = (wanted) =>
    Promise.all([
      top("/people", 12, wanted),
      top("/locations", 8, wanted),
      get("/videos", { limit: 1 }, wanted),
    ]);
  const leadingTo = (card, parameters) =>
    Object.assign(card, { href: link("/search", parameters) });
  const person = (found) => leadingTo(personCard(found, found.role), { person: found.id });
  const place = (found) => leadingTo(placeCard(found), { location: found.id });
  return live(signal, load, ([people, places, videos]) => {
    if (!videos.total) {
      return empty(
        "video",
        "The archive is empty",
        "Search needs videos first.",
        addVideosButton(),
      );
    }
    if (!people.total && !places.total) {
      const advice =
        "Search for words on screen or drop a picture, until people and places have names.";
      return empty("search", "No names yet", advice);
    }
    return [
      people.total > 0 && section("Most seen", grid("people", people.results.map(person))),
      places.total > 0 && section("Places", grid("frames", places.results.map(place))),
    ];
  }).element;
}
