// Plays shots from a list in a dialog, so that the list is still there afterwards.

import { videoLink } from "../lib/address.js";
import { get, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { date, joined, videoName } from "../lib/format.js";
import { shortcuts } from "../lib/keys.js";
import { button, linkButton } from "../parts/controls.js";
import { openDialog } from "../parts/dialogs.js";
import { failed, loading } from "../parts/states.js";
import { playerKeys } from "./bar.js";
import { contentsOf } from "./contents.js";
import { drawNames } from "./overlay.js";
import { Player } from "./player.js";

/** A moment has `video_id`, `start_ms` and, if playing should stop there, `end_ms`. */
export function playMoments(moments, first = 0) {
  let [index, player, life] = [first, null, null];
  const holder = h(".holder", { tabindex: -1, "data-first": true });
  const detail = h("span.muted", { role: "status" });
  const open = linkButton("Open the video", "#", { icon: "video" });

  async function load(videoId, signal) {
    const video = await get(path`/videos/${videoId}`, {}, signal);
    const loaded = new Player(signal, video);
    const showNames = drawNames(loaded);
    get(path`/videos/${videoId}/identification`, {}, signal).then(
      (identification) => showNames(contentsOf(identification)),
      () => {}, // The moment is worth watching without names.
    );
    shortcuts(signal, playerKeys(loaded), dialog);
    fill(holder, loaded.element);
    return loaded;
  }

  async function show(wanted) {
    const moment = moments[wanted];
    if (!moment) return;
    index = wanted;
    fill(dialog.querySelector("h2"), videoName(moment));
    const place = moments.length > 1 && `${index + 1} of ${moments.length}`;
    fill(detail, joined(place, moment.collection, date(moment.aired_on)));
    open.href = videoLink(moment.video_id, moment.start_ms);
    if (player?.video.id !== moment.video_id) {
      life?.abort();
      const { signal } = (life = new AbortController());
      player = null;
      fill(holder, loading()).focus();
      try {
        player = await load(moment.video_id, signal);
      } catch (error) {
        return (
          signal.aborted ||
          fill(
            holder,
            failed(error, () => show(index)),
          )
        );
      }
    }
    player.seek(moment.start_ms, { play: true, stopMs: moment.end_ms });
  }

  const [previous, next] = [() => show(index - 1), () => show(index + 1)];
  const content = (element, signal) => {
    signal.addEventListener("abort", () => life.abort());
    shortcuts(signal, { k: previous, j: next }, element);
    const steps = [button("Previous", previous, { key: "K" }), button("Next", next, { key: "J" })];
    return [holder, h("footer", detail, moments.length > 1 && steps, open)];
  };
  const dialog = openDialog("", content, "cinema");
  show(first);
}
