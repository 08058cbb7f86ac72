// Teaching a face or a place by example, and removing examples.

import { form, get, path, post, request } from "../lib/api.js";
import { announceChange } from "../lib/changes.js";
import { fill, h } from "../lib/dom.js";
import { count, date } from "../lib/format.js";
import { canEdit } from "../lib/session.js";
import { caption, grid } from "../parts/cards.js";
import { checkbox, field, iconButton, section } from "../parts/controls.js";
import { ask } from "../parts/dialogs.js";
import { dropZone, PICTURES } from "../parts/dropping.js";
import { PEOPLE, PLACES } from "../parts/picker.js";
import { frame, frameAt } from "../parts/pictures.js";
import { paged } from "../parts/regions.js";
import { toast } from "../parts/toasts.js";
import { nameField } from "./naming.js";

const KNOWN = "This is added to what is known already.";

/** `pupil` is the person or place to teach. Without one it asks for a name. */
export function teachFromPictures(kind, pupil) {
  const name = pupil ? null : nameField(kind, { consequence: KNOWN });
  const collection = h("input", { name: "collection", maxlength: 200 });
  const listed = h("p", { role: "status" });
  const files = [];
  const zone = dropZone({
    label: "Drop pictures, or choose them",
    hint: kind === PEOPLE ? "The face that they share is learnt." : "Several angles work best.",
    accept: PICTURES,
    onFiles: (more) => {
      files.push(...more);
      fill(listed, `${count(files.length, "picture")}: ${files.map((f) => f.name).join(", ")}`);
    },
  });
  const scope = field(
    "Collection",
    collection,
    "Optional. What is taught in one applies only there.",
  );
  return ask({
    title: pupil
      ? `Add pictures of ${pupil.name}`
      : `Teach a ${kind === PEOPLE ? "face" : "place"}`,
    body: [name?.element, zone, listed, !pupil && scope],
    verb: "Teach",
    submit: () => {
      if (!files.length) throw new Error("Add at least one picture.");
      const body = form({ files, collection: collection.value.trim() });
      return teach(kind, pupil?.id ?? keyOf(name), "", body);
    },
  });
}

export function teachFromMoment(kind, video, moment) {
  const name = nameField(kind, { consequence: KNOWN });
  const scope = video.collection && checkbox(`Only in ${video.collection}`, { name: "only" });
  const isPlace = kind === PLACES;
  return ask({
    title: isPlace ? "Where is this?" : "Who is this?",
    body: [
      h("p", `${isPlace ? "Shots" : "Faces"} like this one take the name, across the archive.`),
      name.element,
      scope,
    ],
    verb: "Teach",
    submit: ({ only }) => {
      const query = { collection: only && video.collection };
      return teach(kind, keyOf(name), "/moment", { video_id: video.id, ...moment }, query);
    },
  });
}

export function examplesSection(signal, kind, pupil) {
  const address = kind.address + path`/${pupil.id}/examples`;
  const remove = (example) =>
    ask({
      title: "Remove this example?",
      danger: true,
      body: h("p", "What was recognised only from it loses the name."),
      verb: "Remove",
      submit: () => request("DELETE", address + path`/${example.id}`).then(announceChange),
    });
  const card = (example) => {
    const { picture_url, moment, filename, added_at } = example;
    const title = filename ?? "A moment in a video";
    return h(
      ".card",
      frame(picture_url ?? (moment && frameAt(moment.video_id, moment.time_ms))),
      h(
        ".row",
        caption(title, date(added_at)),
        canEdit() && iconButton("erase", `Remove ${title}`, () => remove(example)),
      ),
    );
  };
  return paged(signal, {
    limit: 12,
    load: (paging, wanted) => get(address, paging, wanted),
    render: (examples) => section("Taught from", grid("frames.small", examples.map(card))),
    none: () => null,
  }).element;
}

function keyOf(name) {
  const { known, name: typed } = name.read();
  return known?.id ?? typed;
}

async function teach(kind, key, suffix, body, query) {
  const taught = await post(kind.address + path`/${key}/examples` + suffix, body, query);
  const { person, location, warnings = [] } = taught;
  const pupil = person ?? location;
  announceChange();
  const found = `${pupil.name} is found in ${count(pupil.video_count, "video")}.`;
  toast([found, ...warnings].join(" "), { failed: warnings.length > 0 });
  return pupil;
}
