// Files on their way to the archive, one at a time. They carry on while another view is shown.

import { form, upload } from "../lib/api.js";
import { announceChange } from "../lib/changes.js";
import { fill, h, refill } from "../lib/dom.js";
import { caption } from "./cards.js";
import { button, progressBar } from "./controls.js";
import { frame } from "./pictures.js";
import { toast } from "./toasts.js";

export const uploadList = h("ul.jobs", { "aria-label": "Uploads" });
let queue = Promise.resolve();

addEventListener("beforeunload", (event) => {
  if (uploadList.querySelector("progress")) event.preventDefault();
});

export function addUpload(file, fields) {
  const row = uploadList.appendChild(h("li.job"));
  const show = (state, detail, ...actions) =>
    refill(row, frame(null), caption(file.name, state), detail, h(".tools", actions));
  const about = file.name;

  function enqueue() {
    const life = new AbortController();
    const remove = () => {
      life.abort();
      row.remove();
    };
    const bar = progressBar(`Upload of ${file.name}`, 0);
    show("Waiting to upload", bar, button("Cancel", remove, { about }));
    queue = queue.then(async () => {
      if (life.signal.aborted) return;
      fill(row.querySelector("small"), "Uploading");
      try {
        const body = form({ ...fields, file });
        const { known } = await upload(
          "/identify",
          body,
          (share) => (bar.value = share),
          life.signal,
        );
        row.remove();
        announceChange();
        if (known) toast(`${file.name} is in the archive already.`);
      } catch (error) {
        const why = h("p.failure", { role: "alert" }, error.message);
        show(
          "Not added",
          why,
          button("Retry", enqueue, { about }),
          button("Dismiss", remove, { about }),
        );
        if (!uploadList.isConnected) toast(error.message, { failed: true });
      }
    });
  }
  enqueue();
}
