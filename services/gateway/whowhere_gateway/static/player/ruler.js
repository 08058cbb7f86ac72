// The timeline's axis: what stretch is in view, its marks, the playhead, and seeking by pointer.

import { fill, h } from "../lib/dom.js";

const STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400];
const MOST_MARKS = 8;
const NARROWEST_MS = 5000;
const LANE_HEIGHT = 21;

export class Ruler {
  #startMs = 0;

  constructor(player, lanes) {
    Object.assign(this, { player, lanes, lengthMs: player.durationMs });
    this.marks = h(".marks.track", { "aria-hidden": true });
    this.playhead = h(".playhead");
    this.pointer = h(".pointer");
    const glass = h(".glass", { "aria-hidden": true }, this.pointer, this.playhead);
    this.element = h(".axis", this.marks, lanes, glass);
    this.element.addEventListener("pointerdown", (event) => this.#onPointer(event));
    this.element.addEventListener("pointermove", (event) => this.#onPointer(event));
    this.element.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    player.addEventListener("time", () => this.#follow());
  }

  zoom(factor, aroundMs = this.player.timeMs) {
    const share = Math.max(0, Math.min(1, this.#shareOf(aroundMs)));
    const wanted = Math.max(NARROWEST_MS, this.lengthMs / factor);
    this.lengthMs = Math.min(this.player.durationMs, wanted);
    this.#startAt(aroundMs - share * this.lengthMs);
  }

  draw() {
    const view = `${this.#startMs / 1000} 0 ${this.lengthMs / 1000} ${LANE_HEIGHT}`;
    for (const lane of this.lanes.querySelectorAll(".track svg"))
      lane.setAttribute("viewBox", view);
    const { frameMs, timecode } = this.player;
    // Unless frames are dropped, a second of NTSC timecode lasts 1001 ms.
    const secondMs = timecode(0).includes(";") ? 1000 : frameMs * Math.ceil(1000 / frameMs - 0.01);
    const stepMs = secondMs * STEPS_S.find((step) => step * 1000 * MOST_MARKS >= this.lengthMs);
    const first = Math.ceil(this.#startMs / stepMs);
    const times = Array.from({ length: MOST_MARKS + 1 }, (_, index) => (first + index) * stepMs);
    const mark = (timeMs) => {
      const label = timecode(timeMs + 4 * frameMs).slice(0, 8);
      return h("span", { style: { left: this.#left(timeMs) } }, label);
    };
    fill(this.marks, times.filter((timeMs) => this.#shareOf(timeMs) < 0.9).map(mark));
    this.playhead.style.left = this.#left(this.player.timeMs);
  }

  #shareOf(timeMs) {
    return (timeMs - this.#startMs) / this.lengthMs;
  }

  #left(timeMs) {
    return `${100 * this.#shareOf(timeMs)}%`;
  }

  #timeAt({ clientX }) {
    const { left, width } = this.marks.getBoundingClientRect();
    return this.#startMs + Math.max(0, (clientX - left) / width) * this.lengthMs;
  }

  #startAt(timeMs) {
    this.#startMs = Math.max(0, Math.min(timeMs, this.player.durationMs - this.lengthMs));
    this.draw();
  }

  #follow() {
    const { timeMs } = this.player;
    const share = this.#shareOf(timeMs);
    if (share < 0 || share > 1) this.#startAt(timeMs - this.lengthMs / 10);
    else this.playhead.style.left = this.#left(timeMs);
  }

  #onPointer(event) {
    if (!event.target.closest(".track")) return;
    const timeMs = this.#timeAt(event);
    fill(this.pointer, h("span", this.player.timecode(timeMs))).style.left = this.#left(timeMs);
    this.pointer.classList.toggle("late", this.#shareOf(timeMs) > 0.8);
    if (event.buttons === 1) this.player.seek(timeMs);
  }

  #onWheel(event) {
    const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
    if (event.ctrlKey) this.zoom(2 ** (-event.deltaY / 200), this.#timeAt(event));
    else if (!event.shiftKey && Math.abs(sideways) <= Math.abs(event.deltaY)) return;
    else this.#startAt(this.#startMs + (sideways * this.lengthMs) / this.marks.clientWidth);
    event.preventDefault();
  }
}
