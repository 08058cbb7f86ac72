// One video: the player, who is in the shot, and the timeline.

import { describe, undo } from "../edits/decisions.js";
import { deleteVideo, editDetails, protectVideo } from "../edits/videos.js";
import { remember, setTitle } from "../lib/address.js";
import { get, path } from "../lib/api.js";
import { fill, h, refill } from "../lib/dom.js";
import { clock, date, joined, videoName } from "../lib/format.js";
import { shortcuts } from "../lib/keys.js";
import { canEdit } from "../lib/session.js";
import { frameRate } from "../lib/timecode.js";
import { button, iconButton } from "../parts/controls.js";
import { ask } from "../parts/dialogs.js";
import { exportVideo } from "../parts/exporting.js";
import { follow, jobCells, STAGES } from "../parts/jobs.js";
import { live } from "../parts/regions.js";
import { empty, notice } from "../parts/states.js";
import { playerKeys } from "../player/bar.js";
import { contentsOf } from "../player/contents.js";
import { drawNames } from "../player/overlay.js";
import { Player } from "../player/player.js";
import { timeline } from "../player/timeline.js";
import { shotPanel } from "./video-shot.js";

export async function videoView({ id, query, signal }) {
  const address = path`/videos/${id}`;
  const video = await get(address, {}, signal);
  if (!video.indexed_at) return unfinished(signal, video);

  const player = new Player(signal, video);
  const [showNames, lanes, panel] = [drawNames(player), timeline(player), shotPanel(player)];
  const header = h("header.heading");
  const parts = ["", "/identification", "/portraits", "/protections"];
  const load = (wanted) => Promise.all(parts.map((part) => get(address + part, {}, wanted)));
  const notices = live(signal, load, ([latest, identification, pictured, protections]) => {
    const [contents, portraits] = [contentsOf(identification), new Map(Object.entries(pictured))];
    player.video = latest;
    showNames(contents);
    lanes.show(contents, portraits);
    panel.show(contents, portraits);
    const protect = () => protectVideo(latest, contents.shotAt(player.timeMs));
    refill(header, headingOf(latest, protect));
    return noticesOf(identification, protections.results);
  });

  player.seek(Number(query.get("t")) || 0);
  const rememberTime = () => remember({ t: player.timeMs || null });
  player.media.addEventListener("pause", rememberTime, { signal });
  shortcuts(signal, {
    ...playerKeys(player),
    "+": () => lanes.zoom(2),
    "=": () => lanes.zoom(2),
    "-": () => lanes.zoom(1 / 2),
  });
  fill(header, headingOf(video));
  return h(
    ".video",
    header,
    h(".theatre", player.element, panel.element),
    notices.element,
    lanes.element,
  );
}

function headingOf(video, protect) {
  const { duration_ms, width, height, filename } = video.info;
  const format = width && `${width}×${height}, ${Number(frameRate(video.info).toFixed(2))} fps`;
  const facts = joined(
    video.collection,
    date(video.aired_on),
    duration_ms && clock(duration_ms),
    format,
    video.title && filename,
    video.external_id,
  );
  setTitle(videoName(video));
  return [
    h("hgroup", h("h1", { dir: "auto" }, videoName(video)), h("p.muted", facts)),
    h(
      ".tools",
      video.indexed_at && button("Export", () => exportVideo(video), { icon: "export" }),
      canEdit() && [
        button("Protect", protect ?? (() => protectVideo(video)), { icon: "protect" }),
        iconButton("edit", "Edit the details", () => editDetails(video)),
        iconButton("erase", "Delete the video", () => deleteVideo(video)),
      ],
    ),
  ];
}

function noticesOf({ missing_stages, warnings }, protections) {
  const missing = missing_stages.map((stage) => STAGES[stage].toLowerCase()).join(", ");
  const lift = (decision) =>
    ask({
      title: "Lift this protection?",
      danger: true,
      body: h("p", "The people in it can then be linked, named and searched for."),
      verb: "Lift it",
      submit: () => undo(decision),
    });
  const protection = (decision) =>
    notice(
      `${describe(decision)}.`,
      canEdit() && button("Lift", () => lift(decision), { kind: "plain" }),
    );
  return [
    missing && notice(`Not analysed: ${missing}.`),
    warnings.map((warning) => notice(warning)),
    protections.map(protection),
  ];
}

function unfinished(signal, video) {
  const load = (wanted) => get("/jobs", { video: video.id, limit: 1 }, wanted);
  const region = live(signal, load, ({ results: [job] }) => {
    if (job?.state === "done") dispatchEvent(new HashChangeEvent("hashchange"));
    return job && h("ul.jobs", h("li.job", jobCells(job)));
  });
  follow(signal, region, () => true);
  const wait = empty(
    "video",
    "Not searchable yet",
    "It opens here as soon as its analysis is done.",
  );
  return [h("header.heading", headingOf(video)), region.element, wait];
}
