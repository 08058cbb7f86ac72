// Why this name: the frames with the caption, and how each video is tied to it.

import { confirmFaces, rejectFaces } from "../edits/people.js";
import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clock, date, joined, presence, videoName } from "../lib/format.js";
import { canEdit } from "../lib/session.js";
import { caption } from "../parts/cards.js";
import { iconButton } from "../parts/controls.js";
import { markedFrame, portrait } from "../parts/pictures.js";
import { paged } from "../parts/regions.js";
import { scorePill } from "../parts/shots.js";
import { playMoments } from "../player/moments.js";

/** For each `linked_by`. */
export const BASES = {
  caption: "Captioned",
  face: "Same face",
  voice: "Same voice",
  example: "Like an example",
  archive: "Matched across videos",
  user: "Named by an editor",
};

export function evidence(signal, id, currentPerson) {
  const row = (reason) => {
    const { moment, linked_by, confidence, captions } = reason;
    const title = videoName(reason);
    const play = (start_ms) => () =>
      playMoments([{ ...reason, video_id: moment.video_id, start_ms }]);
    const [shown] = captions;
    const source =
      shown &&
      h(
        "button.source",
        { onclick: play(shown.start_ms), "data-key": `caption ${keyOf(reason)}` },
        markedFrame(shown.frame_url, isDuring(shown) && shown.box),
        caption(`“${shown.text}”`, `On screen at ${clock(shown.start_ms)}`),
      );
    const tie =
      linked_by === "caption"
        ? `Given to this ${reason.screen_ms ? "face" : "voice"}`
        : BASES[linked_by];
    const words = caption(
      tie ?? "Not named",
      title,
      joined(presence(reason), date(reason.aired_on)),
    );
    const verdict = (drawing, label, decide) =>
      iconButton(drawing, `${label} in ${title}`, () => decide(currentPerson(), [moment]));
    return h(
      "li.reason",
      source,
      h(
        ".row",
        h(
          "button.row",
          { onclick: play(moment.time_ms), "data-key": keyOf(reason) },
          portrait(reason.portrait_url, "medium", reason.screen_ms ? "person" : "sound"),
          words,
        ),
        linked_by && scorePill(confidence),
        canEdit() && [
          linked_by && linked_by !== "user" && verdict("check", "It is them", confirmFaces),
          verdict("close", "It is not them", rejectFaces),
        ],
      ),
    );
  };
  return paged(signal, {
    limit: 4,
    load: (paging, wanted) => get(path`/people/${id}/evidence`, paging, wanted),
    render: (reasons) => h("ul.reasons", reasons.map(row)),
    none: () => h("p.muted", "They have not been found in any video."),
  }).element;
}

const keyOf = ({ moment }) => `${moment.video_id} ${moment.time_ms}`;
const isDuring = ({ start_ms, end_ms, frame_ms }) => start_ms <= frame_ms && frame_ms < end_ms;
