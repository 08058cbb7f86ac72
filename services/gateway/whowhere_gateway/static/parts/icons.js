// Line drawings on a grid of 24.

import { svg } from "../lib/dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const SCREEN = "M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2z";
const SPEAKER = "M4 9.5v5h3.5L12 19V5L7.5 9.5z";

const PATHS = {
  add: "M12 15V4M7.5 8.5 12 4l4.5 4.5M4 15v5h16v-5",
  alert: `${ring(12, 12, 9)}M12 7.5V13M12 16.4v.2`,
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "m6 6 12 12M18 6 6 18",
  edit: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  erase: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  export: "M12 4v11M7.5 10.5 12 15l4.5-4.5M4 15v5h16v-5",
  filter: "M4 7h16M7 12h10M10 17h4",
  fullscreen: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  keys: `${SCREEN}M7 10h.1M12 10h.1M17 10h.1M8 15h8`,
  merge: "M4 6h4l6 6h6M4 18h4l6-6M17 9l3 3-3 3",
  minus: "M6 12h12",
  muted: `${SPEAKER}M16 9.5l5 5M21 9.5l-5 5`,
  names: `M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4${ring(12, 12, 3.5)}`,
  next: "m9 6 6 6-6 6",
  pause: "M8.5 5v14M15.5 5v14",
  person: `${ring(12, 8, 4)}M4.5 20a7.5 6.5 0 0 1 15 0`,
  picture: `${SCREEN}${ring(8.5, 10, 1.2)}M4 18l5.5-4 3 2 4-4.5L21 16`,
  place: `M12 21c-4.7-4.3-7-7.6-7-11a7 7 0 0 1 14 0c0 3.4-2.3 6.7-7 11z${ring(12, 10, 2.4)}`,
  play: "M7.5 5v14L19 12z",
  plus: "M6 12h12M12 6v12",
  previous: "m15 6-6 6 6 6",
  protect: "M12 3 5 6v6c0 4 3 7.5 7 9 4-1.5 7-5 7-9V6z",
  review: `${ring(12, 12, 9)}M8 12.5l3 3 5-6.5`,
  search: `${ring(11, 11, 6.5)}M16 16l4.5 4.5`,
  signOut: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  sound: `${SPEAKER}M15.5 9a4 4 0 0 1 0 6M18 6a8 8 0 0 1 0 12`,
  split: "M3 12h6l6-6h5M9 12l6 6h5M17.5 3.5 20 6l-2.5 2.5M17.5 15.5 20 18l-2.5 2.5",
  text: "M5 7V5h14v2M12 5v14M9 19h6",
  theme: `${ring(12, 12, 8)}M12 4v16M12 8h6.5M12 12h8M12 16h6.5`,
  undo: "M8 5 4 9l4 4M4 9h10a5.5 5.5 0 0 1 0 11h-3",
  video: `${SCREEN}M10 9v6l5-3z`,
};

export function icon(name) {
  const drawing = svg("path", { d: PATHS[name] });
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, drawing);
}
