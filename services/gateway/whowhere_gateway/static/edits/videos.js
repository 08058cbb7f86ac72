// Describing, protecting and deleting a video.

import { go, link } from "../lib/address.js";
import { path, request } from "../lib/api.js";
import { announceChange } from "../lib/changes.js";
import { h } from "../lib/dom.js";
import { clock, videoName } from "../lib/format.js";
import { field, select } from "../parts/controls.js";
import { ask } from "../parts/dialogs.js";
import { toast } from "../parts/toasts.js";
import { decide } from "./decisions.js";

export function editDetails(video) {
  const input = (name, type) => h("input", { name, type, value: video[name], maxlength: 500 });
  return ask({
    title: "Details",
    body: [
      field("Title", input("title")),
      field("Aired on", input("aired_on", "date")),
      field("Collection", input("collection"), "A series, say."),
    ],
    verb: "Save",
    submit: async (fields) => {
      const cleared = Object.entries(fields).map(([name, text]) => [name, text.trim() || null]);
      await request("PATCH", path`/videos/${video.id}`, { body: Object.fromEntries(cleared) });
      announceChange();
    },
  });
}

/** `shot` is the one being watched, which the span starts out as. */
export function protectVideo(video, shot) {
  const time = (name, ms) => {
    const value = `${clock(ms)}.${String(ms % 1000).padStart(3, "0")}`;
    return h("input", { name, value, required: true, pattern: "(\\d+:){0,2}\\d+(\\.\\d+)?" });
  };
  const span = h(
    "fieldset.columns",
    { disabled: true },
    field("From", time("start", shot?.start_ms ?? 0), "Minutes and seconds from the start."),
    field("To", time("end", shot?.end_ms ?? video.info.duration_ms ?? 0)),
  );
  const extents = [
    ["whole", "The whole video"],
    ["part", "A part of it"],
  ];
  const onchange = ({ target }) => (span.disabled = target.value === "whole");
  return ask({
    title: "Protect a source",
    body: [
      h("p", "No one in what you protect is linked, named or searchable. It can still be played."),
      field("Protect", select(extents, "whole", { onchange })),
      span,
    ],
    verb: "Protect",
    submit: ({ start, end }) => {
      const body = start && { start_ms: milliseconds(start), end_ms: milliseconds(end) };
      return decide(path`/videos/${video.id}/protections`, body);
    },
  });
}

export function deleteVideo(video) {
  const file = video.source ? "Its source file is not touched." : "So is the uploaded file.";
  return ask({
    title: `Delete ${videoName(video)}?`,
    danger: true,
    body: h("p", `All that was found in it is removed. ${file} This cannot be undone.`),
    verb: "Delete",
    submit: async () => {
      await request("DELETE", path`/videos/${video.id}`);
      go(link("/videos"));
      toast(`Deleted ${videoName(video)}.`);
    },
  });
}

function milliseconds(time) {
  return Math.round(1000 * time.split(":").reduce((sum, part) => sum * 60 + Number(part), 0));
}
