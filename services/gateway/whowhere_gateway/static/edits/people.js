// What an editor can say about a person. Each resolves with the decision, unless it is cancelled.

import { go, link } from "../lib/address.js";
import { get, path, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, personName, videoName } from "../lib/format.js";
import { middle } from "../lib/spans.js";
import { caption, grid } from "../parts/cards.js";
import { field } from "../parts/controls.js";
import { ask } from "../parts/dialogs.js";
import { PEOPLE } from "../parts/picker.js";
import { portrait } from "../parts/pictures.js";
import { paged } from "../parts/regions.js";
import { tickBox, Ticks } from "../parts/shots.js";
import { toast } from "../parts/toasts.js";
import { decide } from "./decisions.js";
import { nameField } from "./naming.js";

const MERGING = "The two become one person.";

const about = (person, verb, body) => decide(path`/people/${person.id}/${verb}`, body);

export const momentOf = (seen) => ({
  video_id: seen.video_id,
  time_ms: middle(seen),
  box: seen.box,
});
export const confirmName = (person) => about(person, "confirm");
export const confirmFaces = (person, appearances) => about(person, "confirm", { appearances });
export const rejectFaces = (person, appearances) => about(person, "reject", { appearances });
export const mergePeople = (person, into) => about(person, "merge", { into: into.id });
export const keepApart = (person, other) => about(person, "distinct", { other: other.id });

export async function namePerson(person) {
  const name = nameField(PEOPLE, { value: person.name, except: [person.id], consequence: MERGING });
  const outcome = await ask({
    title: person.name ? `Rename ${person.name}` : "Who is this?",
    body: [introduction(person, "The name applies across the whole archive."), name.element],
    verb: "Save",
    submit: () => {
      const { known, name: typed } = name.read();
      if (known) return mergePeople(person, known);
      return about(person, "rename", { name: typed }).catch((error) => {
        if (error.code !== "name_taken") throw error;
        return { typed, candidates: error.problem.candidates };
      });
    },
  });
  return outcome?.candidates ? settleNamesakes(person, outcome.typed, outcome.candidates) : outcome;
}

function settleNamesakes(person, name, candidates) {
  const choice = (value, picture, words, checked) =>
    h("label.choice", h("input", { type: "radio", name: "id", value, checked }), picture, words);
  const same = (other, index) => {
    const words = caption(`The same ${other.name}`, PEOPLE.detail(other));
    return choice(other.id, portrait(other.portrait_url), words, index === 0);
  };
  return ask({
    title: "Someone has this name already",
    body: [
      candidates.map(same),
      choice("", portrait(person.portrait_url), caption(`Another ${name}`, "They stay apart.")),
    ],
    verb: "Save",
    submit: ({ id }) =>
      id ? mergePeople(person, { id }) : about(person, "rename", { name, namesake: true }),
  });
}

export function chooseMerge(person) {
  const name = nameField(PEOPLE, { except: [person.id], free: false, consequence: MERGING });
  return ask({
    title: `Merge ${personName(person)}`,
    body: [introduction(person, "Who else in the archive is this same person?"), name.element],
    verb: "Merge",
    submit: () => mergePeople(person, name.read().known),
  });
}

/** Says whose these faces are, and leaves the person's other faces as they were. */
export function reassignFaces(person, appearances) {
  const name = nameField(PEOPLE, { except: [person.id], consequence: "They gain these faces." });
  return ask({
    title: "Who is it really?",
    body: name.element,
    verb: "Save",
    submit: () => {
      const { known, name: typed } = name.read();
      if (known) return confirmFaces(known, appearances);
      return about(person, "split", { appearances, name: typed });
    },
  });
}

export function chooseSplit(person) {
  const ticks = new Ticks();
  const face = (seen) =>
    h("label.face", { title: videoName(seen) }, tickBox(seen, ticks), portrait(seen.portrait_url));
  const faces = (signal) =>
    paged(signal, {
      limit: 32,
      load: (paging, wanted) => get(path`/people/${person.id}/appearances`, paging, wanted),
      render: (appearances) => grid("faces", appearances.map(face)),
      none: () => h("p", "This person is only heard, so there are no faces to split off."),
    }).element;
  return ask({
    title: `Split ${personName(person)}`,
    kind: "wide",
    body: (signal) => [
      h("p", { tabindex: -1, "data-first": true }, "Tick the faces that are someone else’s."),
      faces(signal),
      field("Their name, if you know it", h("input", { name: "name", maxlength: 200 })),
    ],
    verb: "Split",
    submit: ({ name }) => {
      if (!ticks.shots.length) throw new Error("Tick at least one face.");
      return splitFaces(person, ticks.shots.map(momentOf), name.trim() || null);
    },
  });
}

export function splitFaces(person, appearances, name = null) {
  return about(person, "split", { appearances, name });
}

export function erasePerson(person) {
  return ask({
    title: `Erase ${personName(person)}?`,
    danger: true,
    body: [
      introduction(person, "Their name, captions, face and voice data and pictures are removed."),
      h("p", h("strong", "This cannot be undone."), " The source videos still show them."),
      field("Type “erase” to confirm", h("input", { required: true, pattern: "[Ee]rase" })),
    ],
    verb: "Erase for good",
    submit: async () => {
      const { videos } = await (await request("DELETE", path`/people/${person.id}`)).json();
      go(link("/people"));
      toast(`Erased from ${count(videos.length, "video")}.`);
    },
  });
}

function introduction(person, text) {
  return h(".row", portrait(person.portrait_url, "medium"), h("p", text));
}
