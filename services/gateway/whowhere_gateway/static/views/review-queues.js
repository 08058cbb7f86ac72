// What each review queue lists, shows and can decide.

import { describe, undo } from "../edits/decisions.js";
import * as people from "../edits/people.js";
import { namePlace } from "../edits/places.js";
import { go, personLink, placeLink, videoLink } from "../lib/address.js";
import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { caption, grid, personCard, placeSummary } from "../parts/cards.js";
import { linkButton } from "../parts/controls.js";
import { frame, frameAt, portrait } from "../parts/pictures.js";
import { live } from "../parts/regions.js";
import { playMoments } from "../player/moments.js";

const { count, joined, percent, personName, placeName, presence, videoName } = format;

const GROUNDS = {
  caption: "A caption names them",
  face: "The faces are alike",
  unclear_face: "The faces are alike, but this one is unclear. It may be hidden on purpose",
  voice: "Only the voices are alike. This person may be unseen on purpose",
  clothing: "Only the clothes are alike",
};

const extent = (person) => joined(presence(person), count(person.video_count, "video"));
const facesOf = (person, limit, signal) =>
  get(path`/people/${person.id}/appearances`, { limit }, signal);
const shotsOf = (place, signal) => get("/search", { location: place.id, limit: 8 }, signal);
const playAt = (item) => playMoments([{ ...item, ...item.moment, start_ms: item.moment.time_ms }]);

async function playPerson(person) {
  const { results } = await facesOf(person, 24);
  if (results.length) playMoments(results);
  else playAt((await get(path`/people/${person.id}/evidence`, { limit: 1 })).results[0]);
}

/** A few pictures that play when pressed. */
function samples(signal, load, kind, picture) {
  return live(signal, load, ({ results }) => {
    const sample = (item, index) => {
      const label = `Play ${videoName(item)} at ${item.timecode_in}`;
      const onclick = () => playMoments(results, index);
      return h("button.face", { "aria-label": label, title: label, onclick }, picture(item));
    };
    return grid(kind, results.map(sample));
  }).element;
}

function faces(signal, person, limit) {
  const load = (wanted) => facesOf(person, limit, wanted);
  return samples(signal, load, "faces", (seen) => portrait(seen.portrait_url));
}

function side(signal, person) {
  return h(".side", personCard(person, person.role, extent(person)), faces(signal, person, 8));
}

const question = {
  row: (item) => [
    portrait(item.portrait_url),
    caption(`${item.person.name}?`, joined(percent(item.confidence), videoName(item))),
  ],
  title: (item) => `Is this ${item.person.name}?`,
  note: (item) => `${GROUNDS[item.basis]}. ${percent(item.confidence)} likely.`,
  body: (item, signal) => {
    const { video_id, time_ms } = item.moment;
    const sighting = h(
      "a.card.person",
      { href: videoLink(video_id, time_ms) },
      portrait(item.portrait_url, "large", item.screen_ms ? "person" : "sound"),
      caption(videoName(item), joined(`At ${format.clock(time_ms)}`, presence(item))),
    );
    return h(
      ".pair",
      h(".side", sighting, frame(frameAt(video_id, time_ms))),
      side(signal, item.person),
    );
  },
  actions: (item) => [
    ["Y", "Yes", () => people.confirmFaces(item.person, [item.moment])],
    ["X", "No", () => people.rejectFaces(item.person, [item.moment])],
    ["N", "Someone else", () => people.reassignFaces(item.person, [item.moment])],
    ["P", "Play", () => playAt(item)],
  ],
};

/** An action is `[key, label, work]`, and the first is the usual one. */
export const QUEUES = {
  unnamed: {
    label: "Unnamed people",
    address: "/review/unnamed",
    done: "Everyone has a name.",
    row: (person) => [portrait(person.portrait_url), caption(personName(person), extent(person))],
    title: () => "Who is this?",
    note: () => "Name them once, and they are named in every video.",
    body: (person, signal) =>
      h(".solo", personCard(person, extent(person)), faces(signal, person, 18)),
    actions: (person) => [
      ["N", "Name", () => people.namePerson(person)],
      ["M", "Merge", () => people.chooseMerge(person)],
      ["S", "Split", () => people.chooseSplit(person)],
      ["P", "Play", () => playPerson(person)],
      ["O", "Open", () => go(personLink(person.id))],
    ],
  },
  doubtful: {
    label: "Doubtful names",
    address: "/review/doubtful",
    done: "No name rests on thin evidence.",
    ...question,
  },
  suggestions: {
    label: "Suggestions",
    address: "/review/suggestions",
    done: "No unnamed face or voice resembles someone known.",
    ...question,
  },
  duplicates: {
    label: "Duplicates",
    address: "/review/duplicates",
    done: "No two people look like one.",
    row: ({ person, other }) => [
      h(".twins", portrait(person.portrait_url), portrait(other.portrait_url)),
      caption(personName(person), `and ${personName(other)}`),
    ],
    title: () => "Are these one person?",
    note: ({ basis, confidence }) =>
      basis === "name"
        ? "They have the same name."
        : `${GROUNDS.face}. ${percent(confidence)} likely.`,
    body: ({ person, other }, signal) => h(".pair", side(signal, person), side(signal, other)),
    actions: ({ person, other }) => [
      ["Y M", "Yes, merge", () => people.mergePeople(person, other)],
      ["X", "No, two people", () => people.keepApart(person, other)],
      ["P", "Play", () => playPerson(person)],
    ],
  },
  places: {
    label: "Unnamed places",
    address: "/locations",
    query: { named: false },
    done: "Every place that recurs has a name.",
    row: (place) => [frame(place.thumbnail_url), caption(placeName(place), placeSummary(place))],
    title: () => "Where is this?",
    note: (place) => `It recurs: ${placeSummary(place)}.`,
    body: (place, signal) =>
      samples(
        signal,
        (wanted) => shotsOf(place, wanted),
        "frames",
        (shot) => frame(shot.thumbnail_url),
      ),
    actions: (place) => [
      ["N", "Name", () => namePlace(place)],
      ["M", "Merge", () => namePlace(place, { mergeOnly: true })],
      ["P", "Play", async () => playMoments((await shotsOf(place)).results)],
      ["O", "Open", () => go(placeLink(place.id))],
    ],
  },
  history: {
    label: "History",
    address: "/decisions",
    done: "Decisions are listed here, and each can be undone.",
    row: (decision) => caption(describe(decision), format.dateAndTime(decision.made_at)),
    title: describe,
    note: (decision) =>
      `${format.dateAndTime(decision.made_at)}. Undoing it leaves later decisions as they are.`,
    body: ({ kind, subject_id }) => {
      const subject = kind.split(".")[0];
      const linkTo = { person: personLink, place: placeLink, video: videoLink }[subject];
      return h(".tools", linkButton(`Open the ${subject}`, linkTo(subject_id), { icon: subject }));
    },
    actions: (decision) => [["X", "Undo this", () => undo(decision)]],
  },
};
