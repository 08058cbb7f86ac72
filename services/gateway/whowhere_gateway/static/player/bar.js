// The player's controls and keys. The browser's own would count seconds, and hide the names.

import { fill, h } from "../lib/dom.js";
import { clock } from "../lib/format.js";
import { iconButton } from "../parts/controls.js";
import { icon } from "../parts/icons.js";

const SKIP_MS = 5000;

export function playerKeys(player) {
  const step = (frames) => {
    player.media.pause();
    player.seek((Math.round(player.timeMs / player.frameMs) + frames) * player.frameMs);
  };
  return {
    space: () => player.toggle(),
    arrowleft: () => player.seek(player.timeMs - SKIP_MS),
    arrowright: () => player.seek(player.timeMs + SKIP_MS),
    ",": () => step(-1),
    ".": () => step(1),
    f: () => toggleFullscreen(player),
  };
}

export function controlBar(player) {
  const { media, signal } = player;
  const play = iconButton("play", "Play", () => player.toggle());
  const sound = iconButton("sound", "Mute", () => (media.muted = !media.muted));
  const names = iconButton("names", "Show names", () => {
    names.ariaPressed = String(!player.screen.classList.toggle("bare"));
  });
  names.ariaPressed = "true";
  const timecode = h("span.timecode");
  const position = h("input", {
    type: "range",
    max: player.durationMs,
    "aria-label": "Position",
    oninput: () => player.seek(position.valueAsNumber),
  });

  const relabel = (control, drawing, label) => {
    control.title = control.ariaLabel = label;
    fill(control, icon(drawing));
  };
  const showState = () => {
    relabel(play, ...(media.paused ? ["play", "Play"] : ["pause", "Pause"]));
    relabel(sound, ...(media.muted ? ["muted", "Unmute"] : ["sound", "Mute"]));
  };
  const showTime = () => {
    timecode.textContent = player.timecode(player.timeMs);
    position.value = player.timeMs;
    position.style.setProperty("--played", `${(100 * player.timeMs) / player.durationMs}%`);
    position.ariaValueText = `${clock(player.timeMs)} of ${clock(player.durationMs)}`;
  };
  for (const type of ["play", "pause", "emptied", "volumechange"]) {
    media.addEventListener(type, showState, { signal });
  }
  player.addEventListener("time", showTime, { signal });
  showTime();

  const why = "This browser cannot play the file itself, so a small copy is made as you watch.";
  return h(
    ".bar",
    play,
    timecode,
    position,
    h("span.length", clock(player.durationMs)),
    h("span.pill.preview", { title: why }, "Preview"),
    sound,
    names,
    iconButton("fullscreen", "Full screen", () => toggleFullscreen(player)),
  );
}

function toggleFullscreen(player) {
  return document.fullscreenElement
    ? document.exitFullscreen()
    : player.element.requestFullscreen();
}
