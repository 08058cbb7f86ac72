// Who and where, at the playhead.

import { momentOf, namePerson, reassignFaces, rejectFaces } from "../edits/people.js";
import { namePlace, rejectShots } from "../edits/places.js";
import { teachFromMoment } from "../edits/teaching.js";
import { personLink, placeLink } from "../lib/address.js";
import { h, refill } from "../lib/dom.js";
import { percent, personName, placeName } from "../lib/format.js";
import { canEdit } from "../lib/session.js";
import { caption } from "../parts/cards.js";
import { button, iconButton, section } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { PEOPLE, PLACES } from "../parts/picker.js";
import { frame, frameAt, portrait } from "../parts/pictures.js";
import { BASES } from "./person-evidence.js";

/** `show` takes the video's contents and a map of portraits, whenever they change. */
export function shotPanel(player) {
  const element = h("aside.panel.now", { tabindex: -1, "aria-label": "At this moment" });
  let [contents, portraits, drawn] = [null, null, []];

  const paused = (work) => () => {
    player.media.pause();
    return work();
  };

  function personRow({ person, seen }) {
    const { name, role, person_id: id } = person;
    const whole = { id, name, portrait_url: portraits.get(id) };
    const video_id = player.video.id;
    const moment = seen ? momentOf({ ...seen, video_id }) : { video_id, time_ms: player.timeMs };
    const why = seen?.linked_by && `${BASES[seen.linked_by]}, ${percent(seen.confidence)}`;
    const nameThem = () => (id ? namePerson(whole) : teachFromMoment(PEOPLE, player.video, moment));
    const corrections = name
      ? [
          iconButton(
            "edit",
            `This is someone other than ${name}`,
            paused(() => reassignFaces(whole, [moment])),
          ),
          iconButton(
            "close",
            `This is not ${name}`,
            paused(() => rejectFaces(whole, [moment])),
          ),
        ]
      : (id || seen) && button("Name", paused(nameThem), { about: personName(person) });
    const speaks = h("span.speaks", { "data-person": person.id, title: "Speaking" }, icon("sound"));
    return h(
      "li.row",
      h(
        `${id ? "a" : "span"}.row.${name ? "" : "unnamed"}`,
        { href: id && personLink(id), style: { "--colour": person.colour }, "data-key": person.id },
        h("span.ringed", portrait(whole.portrait_url), speaks),
        caption(personName(person), role, seen ? why : "Heard, not seen"),
      ),
      canEdit() && corrections,
    );
  }

  function placeRows(shot) {
    const place = shot?.place;
    const teach = () => teachFromMoment(PLACES, player.video, { time_ms: player.timeMs });
    const here = [{ ...shot, video_id: player.video.id }];
    const correction = place?.name
      ? iconButton(
          "close",
          `This is not ${place.name}`,
          paused(() => rejectShots(place, here)),
        )
      : button(
          "Name",
          paused(() => namePlace(place)),
          { about: "this place" },
        );
    const known =
      place &&
      h(
        `a.row.${place.name ? "" : "unnamed"}`,
        { href: placeLink(place.id) },
        frame(frameAt(player.video.id, shot.start_ms)),
        caption(placeName(place), `${percent(shot.confidence)} likely`),
      );
    return [
      place ? h(".row", known, canEdit() && correction) : h("p.muted", "No known place."),
      canEdit() && shot && button("Teach this place", paused(teach), { icon: "place" }),
    ];
  }

  function update() {
    if (!contents) return;
    const timeMs = player.timeMs + player.frameMs / 2;
    const shot = contents.shotAt(timeMs);
    const faces = contents
      .seenAt(timeMs)
      .sort((a, b) => !a.person.name - !b.person.name || a.box?.[0] - b.box?.[0]);
    const heard = [...new Set(contents.heardAt(timeMs).map((turn) => turn.person))];
    const unseen = heard.filter((person) => !faces.some((seen) => seen.person === person));
    const wanted = [contents, shot, ...faces, ...unseen];
    if (wanted.length !== drawn.length || wanted.some((item, at) => item !== drawn[at])) {
      drawn = wanted;
      const rows = [
        ...faces.map((seen) => personRow({ person: seen.person, seen })),
        ...unseen.map((person) => personRow({ person })),
      ];
      const who = rows.length ? h("ul", rows) : h("p.muted", "No one is seen or heard.");
      refill(element, section("Who", who), section("Where", placeRows(shot)));
    }
    for (const mark of element.querySelectorAll(".speaks")) {
      mark.hidden = !heard.some((person) => person.id === mark.dataset.person);
    }
  }

  player.addEventListener("time", update);
  const show = (...latest) => {
    [contents, portraits] = latest;
    update();
  };
  return { element, show };
}
