// A job's progress, stage by stage.

import { videoLink } from "../lib/address.js";
import { path, post } from "../lib/api.js";
import { announceChange } from "../lib/changes.js";
import { h } from "../lib/dom.js";
import { dateAndTime, joined, percent } from "../lib/format.js";
import { canEdit } from "../lib/session.js";
import { caption } from "./cards.js";
import { button, linkButton, progressBar } from "./controls.js";
import { frame, frameAt } from "./pictures.js";

export const STAGES = {
  face: "Faces",
  speech: "Voices",
  ocr: "Captions",
  location: "Places",
  clustering: "Naming",
};

export const isOpen = (job) => job.state === "queued" || job.state === "running";

/** The cells of a row. */
export function jobCells(job) {
  const stages = Object.keys(STAGES).filter((name) => job.stages[name]);
  const errors = new Set([job.error, ...stages.map((name) => job.stages[name].error)]);
  errors.delete(null);
  const isDone = job.state === "done";
  const isPartial = isDone && stages.some((name) => job.stages[name].state === "failed");
  const state = {
    queued: "Waiting",
    running: `Analysing, ${percent(job.progress)}`,
    done: isPartial ? "Searchable, in part" : "Searchable",
    failed: "Failed",
    cancelled: "Cancelled",
  }[job.state];
  const steer = (label, verb) =>
    canEdit() &&
    button(label, () => post(path`/jobs/${job.id}/${verb}`).then(announceChange), {
      about: job.filename,
    });
  return [
    frame(isDone && frameAt(job.video_id)),
    caption(job.filename, joined(state, job.ended_at && dateAndTime(job.ended_at))),
    h(
      "div",
      h(
        ".stages",
        stages.map((name) => stage(STAGES[name], job.stages[name])),
      ),
      [...errors].map((error) => h("p.failure", error)),
    ),
    h(
      ".tools",
      isOpen(job) ? steer("Cancel", "cancel") : (!isDone || isPartial) && steer("Retry", "retry"),
      isDone && linkButton("Open", videoLink(job.video_id)),
    ),
  ];
}

function stage(label, { state, progress }) {
  const hasEnded = state === "done" || state === "failed";
  const bar = progressBar(`${label}: ${state}`, hasEnded ? 1 : progress);
  return h(`.step.${state}`, bar, h("small", { "aria-hidden": true }, label));
}

/** Keeps a region of jobs fresh: every second while `isBusy`, and seldom otherwise. */
export function follow(signal, region, isBusy) {
  let seconds = 0;
  const timer = setInterval(() => {
    const isDue = ++seconds % 5 === 0 || isBusy();
    if (isDue && !document.hidden && !region.element.ariaBusy) region.reload();
  }, 1000);
  signal.addEventListener("abort", () => clearInterval(timer));
}
