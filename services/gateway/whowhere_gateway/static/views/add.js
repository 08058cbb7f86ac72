// Adding videos, and watching them being analysed.

import { get } from "../lib/api.js";
import { h, refill } from "../lib/dom.js";
import { field, heading, select } from "../parts/controls.js";
import { dropZone } from "../parts/dropping.js";
import { follow, isOpen, jobCells } from "../parts/jobs.js";
import { paged } from "../parts/regions.js";
import { addUpload, uploadList } from "../parts/uploads.js";

const SHOWN = [
  ["", "All jobs"],
  ["running", "Running"],
  ["queued", "Waiting"],
  ["failed", "Failed"],
];
const FIRST_STEPS = [
  ["Add a video", "Start with news or an interview, where people’s names are shown on screen."],
  ["See who is in it", "A name is read once, and follows that face through the archive."],
  ["Name the rest", "Review lists who and where is still unnamed. Then search for both at once."],
];

export function addView({ signal }) {
  const collection = h("input", { maxlength: 200, placeholder: "A series, say" });
  const airedOn = h("input", { type: "date" });
  const zone = dropZone({
    label: "Drop videos here, or choose them",
    hint: "MP4, MOV, MXF, MPEG-TS, Matroska and more",
    onFiles: (files) => {
      const fields = { collection: collection.value.trim(), aired_on: airedOn.value };
      for (const file of files) addUpload(file, fields);
    },
  });
  const state = select(SHOWN, "", { "aria-label": "Show", onchange: () => jobs.restart() });
  const list = h("ul.jobs");
  let [isBusy, rows] = [false, new Map()];
  // Only the rows that changed are drawn again, so that a click on another is not lost.
  const render = (found) => {
    const row = (job, key = JSON.stringify(job)) => [
      key,
      rows.get(key) ?? h("li.job", jobCells(job)),
    ];
    rows = new Map(found.map((job) => row(job)));
    refill(list, [...rows.values()]);
    return list;
  };
  const jobs = paged(signal, {
    limit: 20,
    load: async (paging, wanted) => {
      const page = await get("/jobs", { ...paging, state: state.value }, wanted);
      isBusy = page.results.some(isOpen);
      return { ...page, state: state.value };
    },
    render,
    none: () => (state.value ? h("p.muted", "There are none.") : firstSteps()),
  });
  follow(signal, jobs, () => isBusy);
  const details = h(
    ".details",
    field("Collection", collection),
    field("Aired on", airedOn),
    h("small", "Both are optional, and apply to the files that you add next."),
  );
  return [
    heading("Add videos"),
    h(".intake", zone, details),
    uploadList,
    h("section.recent", h("header.heading", h("h2", "Latest jobs"), state), jobs.element),
  ];
}

function firstSteps() {
  const step = ([title, text]) => h("li.panel", h("strong", title), h("p.muted", text));
  return h(".first-steps", h("h2", "The archive is empty"), h("ol", FIRST_STEPS.map(step)));
}
