// Names over the faces, on the very frame that is on show.

import { get, path } from "../lib/api.js";
import { fill, h, setStyle } from "../lib/dom.js";
import { boxStyle } from "../parts/pictures.js";

/** Returns a function that takes the video's contents, whenever they change. */
export function drawNames(player) {
  const layer = h(".overlay", { "aria-hidden": true });
  let [contents, paths, shown, frameMs] = [null, new Map(), new Map(), null];
  player.screen.append(layer);

  function draw() {
    if (!contents || frameMs === null) return;
    // The middle of the frame, which rounding cannot put on the wrong side of a cut.
    const faces = contents.seenAt(frameMs + player.frameMs / 2).filter((seen) => seen.box);
    if (faces.length !== shown.size || faces.some((seen) => !shown.has(seen))) {
      shown = new Map(faces.map((seen) => [seen, label(seen.person)]));
      fill(layer, [...shown.values()]);
    }
    for (const [seen, element] of shown) {
      const box = boxAt(paths.get(seen.track), frameMs) ?? seen.box;
      setStyle(element, boxStyle(box));
      element.classList.toggle("low", box[1] < 0.1);
    }
  }

  player.addEventListener("frame", ({ detail }) => {
    frameMs = detail;
    draw();
  });
  get(path`/videos/${player.video.id}/tracks`, {}, player.signal).then(
    (tracks) => {
      paths = new Map(tracks.map((track) => [track.id, track.path]));
      draw();
    },
    () => {}, // Each box then stays where the face is in the middle of its appearance.
  );
  return (latest) => {
    contents = latest;
    draw();
  };
}

function label({ name, colour }) {
  const kind = name ? ".face-box" : ".face-box.unnamed";
  return h(kind, { style: { "--colour": colour } }, name && h("span", { dir: "auto" }, name));
}

function boxAt(sightings, timeMs) {
  if (!sightings?.length) return null;
  const next = sightings.findIndex((sighting) => sighting.time_ms > timeMs);
  if (next <= 0) return sightings.at(next).box;
  const [before, after] = [sightings[next - 1], sightings[next]];
  const share = (timeMs - before.time_ms) / (after.time_ms - before.time_ms);
  return before.box.map((edge, side) => edge + share * (after.box[side] - edge));
}
