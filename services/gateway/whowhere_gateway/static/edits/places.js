// What an editor can say about a place. Each resolves with the decision, unless it is cancelled.

import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, placeName } from "../lib/format.js";
import { middle } from "../lib/spans.js";
import { field } from "../parts/controls.js";
import { ask } from "../parts/dialogs.js";
import { PLACES } from "../parts/picker.js";
import { decide } from "./decisions.js";
import { nameField } from "./naming.js";

const about = (place, verb, body) => decide(path`/locations/${place.id}/${verb}`, body);

function moments(shots) {
  return { appearances: shots.map((shot) => ({ video_id: shot.video_id, time_ms: middle(shot) })) };
}

export const confirmShots = (place, shots) => about(place, "confirm", moments(shots));
export const rejectShots = (place, shots) => about(place, "reject", moments(shots));

/** Picking a place that is known merges this one into it. */
export function namePlace(place, { mergeOnly = false } = {}) {
  const name = nameField(PLACES, {
    value: mergeOnly ? null : place.name,
    except: [place.id],
    free: !mergeOnly,
    consequence: "The two become one place.",
  });
  const naming = place.name ? `Rename ${place.name}` : "Where is this?";
  return ask({
    title: mergeOnly ? `Merge ${placeName(place)}` : naming,
    body: name.element,
    verb: mergeOnly ? "Merge" : "Save",
    submit: () => {
      const { known, name: typed } = name.read();
      return known
        ? about(place, "merge", { into: known.id })
        : about(place, "rename", { name: typed });
    },
  });
}

export function splitShots(place, shots) {
  return ask({
    title: `Give ${count(shots.length, "shot")} to a new place`,
    body: field("Name", h("input", { name: "name", required: true, maxlength: 200 })),
    verb: "Split",
    submit: ({ name }) => about(place, "split", { name, ...moments(shots) }),
  });
}
