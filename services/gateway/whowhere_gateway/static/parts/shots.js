// Grids of shots or appearances, which can be played and ticked.

import { fill, h, refill } from "../lib/dom.js";
import { clock, count, duration, percent, videoName } from "../lib/format.js";
import { totalMs } from "../lib/spans.js";
import { playMoments } from "../player/moments.js";
import { caption, grid } from "./cards.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";
import { frame, portrait } from "./pictures.js";

const keyOf = (shot) => `${shot.video_id} ${shot.start_ms} ${shot.track ?? ""}`;
const labelOf = (shot) => `${videoName(shot)} at ${shot.timecode_in ?? clock(shot.start_ms)}`;

/** The ticked shots, in the order of ticking. They stay ticked from one page to the next. */
export class Ticks extends EventTarget {
  #shots = new Map();

  get shots() {
    return [...this.#shots.values()];
  }

  has(shot) {
    return this.#shots.has(keyOf(shot));
  }

  set(shots, ticked) {
    for (const shot of shots) {
      if (ticked) this.#shots.set(keyOf(shot), shot);
      else this.#shots.delete(keyOf(shot));
    }
    this.dispatchEvent(new Event("change"));
  }

  clear() {
    this.set(this.shots, false);
  }
}

export function tickBox(shot, ticks) {
  const box = h("input.tick", {
    type: "checkbox",
    checked: ticks.has(shot),
    "aria-label": `Tick ${labelOf(shot)}`,
    "data-key": `tick ${keyOf(shot)}`,
    onchange: () => ticks.set([shot], box.checked),
  });
  return Object.assign(box, { shot });
}

/** `detail` gives a shot's second line. */
export function shotGrid(shots, ticks, detail) {
  const card = (shot, index) => {
    const score = shot.score ?? (shot.linked_by && shot.confidence);
    const length = duration(shot.end_ms - shot.start_ms);
    const picture = frame(
      shot.thumbnail_url,
      h("span.play", icon("play")),
      h("span.badge", shot.timecode_in ?? clock(shot.start_ms)),
      h("span.badge.end", length),
    );
    const play = {
      "aria-label": `Play ${labelOf(shot)} ${length}`,
      "data-key": keyOf(shot),
      onclick: () => playMoments(shots, index),
    };
    const words = h(
      ".row",
      shot.portrait_url && portrait(shot.portrait_url),
      caption(videoName(shot), detail(shot)),
      score != null && scorePill(score),
    );
    return h(".card.shot", h("button", play, picture), tickBox(shot, ticks), words);
  };
  return grid("frames", shots.map(card));
}

export function scorePill(score) {
  const kind = score >= 0.8 ? "good" : score >= 0.5 ? "fair" : "";
  return h(`span.pill.${kind}`, { title: "How likely this is to be right" }, percent(score));
}

/**
 * Floats over `view` while anything is ticked. Each action is `[label, work, options]`, and its
 * work is given the shots. The ticks are cleared when that returns something.
 */
export function tickBar(signal, view, ticks, noun, actions) {
  const bar = h(".tick-bar", { role: "region", "aria-label": "Ticked" });
  const summary = h("span", { role: "status" });
  const act = ([label, work, options]) =>
    button(label, async () => (await work(ticks.shots)) && ticks.clear(), options);
  const boxes = () => [...view.querySelectorAll("input.tick")];
  const tickPage = () =>
    ticks.set(
      boxes().map((box) => box.shot),
      true,
    );
  const controls = [
    summary,
    button("Tick this page", tickPage, { kind: "plain" }),
    button("Clear", () => ticks.clear(), { kind: "plain" }),
    actions.filter(Boolean).map(act),
  ];
  const update = () => {
    const { shots } = ticks;
    fill(summary, h("strong", count(shots.length, noun)), ` · ${duration(totalMs(shots))}`);
    if (!shots.length) refill(bar);
    else if (!bar.firstChild) fill(bar, controls);
    for (const box of boxes()) box.checked = ticks.has(box.shot);
  };
  ticks.addEventListener("change", update, { signal });
  update();
  return bar;
}
