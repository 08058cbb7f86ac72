// Saving results for an editor, a spreadsheet or another system.

import { path, request, save } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { field, select } from "./controls.js";
import { ask } from "./dialogs.js";
import { toast } from "./toasts.js";

const SEQUENCES = [
  ["edl", "EDL (CMX 3600)"],
  ["otio", "OpenTimelineIO"],
  ["avid", "Avid markers"],
  ["csv", "Spreadsheet (CSV)"],
];
const DOCUMENTS = [
  ["vtt", "Subtitles (WebVTT)"],
  ["ebucore", "EBUCore"],
  ["mmif", "MMIF"],
  ["rttm", "Speakers (RTTM)"],
];

export function exportVideo(video) {
  const body = field("Format", select([...SEQUENCES, ...DOCUMENTS], "csv", { name: "format" }));
  const submit = async (query) => {
    await save(await request("GET", path`/videos/${video.id}/export`, { query }));
  };
  return ask({ title: "Export who and where", body, verb: "Export", submit });
}

export function exportShots(chosen, name) {
  const shots = chosen.map(({ video_id, start_ms, end_ms }) => ({ video_id, start_ms, end_ms }));
  return exportSequence(`Export ${count(shots.length, "shot")}`, name, (options) =>
    request("POST", "/shots/export", { body: { ...options, shots } }),
  );
}

export function exportSearch(query, name) {
  const limit = 10_000;
  return exportSequence("Export all results", name, async (options) => {
    const response = await request("GET", "/search/export", { query: { ...query, ...options } });
    if (response.headers.get("X-Total-Count") > limit) {
      toast(`An export holds the best ${count(limit, "shot")}. Narrow the search for the rest.`);
    }
    return response;
  });
}

function exportSequence(title, suggestedName, send) {
  const seconds = { type: "number", name: "handles", value: 1, min: 0, max: 600, step: "any" };
  const body = [
    field("Sequence name", h("input", { name: "name", value: suggestedName, maxlength: 500 })),
    field("Format", select(SEQUENCES, "edl", { name: "format" })),
    field("Handles, in seconds", h("input", seconds), "Added before and after each clip."),
  ];
  const submit = async ({ name, format, handles }) => {
    await save(await send({ name: name || null, format, handles_ms: Math.round(handles * 1000) }));
  };
  return ask({ title, body, verb: "Export", submit });
}
