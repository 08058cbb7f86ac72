// Plays a video's own file where the browser can, and a preview where it cannot.

import { get, path, url } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { frameRate, timecodes } from "../lib/timecode.js";
import { failed, loading } from "../parts/states.js";
import { controlBar } from "./bar.js";
import { playPreview } from "./preview.js";

/** A file whose length differs by more would play on another timeline than its results'. */
const LENGTH_TOLERANCE_MS = 250;

/** It sends "time" when the playhead moves, and "frame" when the picture has caught up. */
export class Player extends EventTarget {
  timeMs = 0;
  #stopMs = Infinity;
  #attempt;
  #isPreview = false;

  constructor(signal, video) {
    super();
    const { width, height, duration_ms } = video.info;
    Object.assign(this, { signal, video, durationMs: duration_ms ?? 0 });
    this.frameMs = 1000 / frameRate(video.info);
    this.timecode = timecodes(video.info);
    this.media = h("video", { playsinline: true, onclick: () => this.toggle() });
    this.screen = h(".screen", { style: { "--shape": width / height || 16 / 9 } }, this.media);
    this.cover = h(".cover");
    this.element = h(".player", { role: "group", "aria-label": "Player" });
    fill(this.element, h(".stage", this.screen, this.cover), controlBar(this));
    this.#listen();
    this.#open();
  }

  seek(timeMs, { play = false, stopMs = Infinity } = {}) {
    this.#stopMs = stopMs;
    this.#moveTo(Math.round(Math.max(0, Math.min(timeMs, this.durationMs - this.frameMs))));
    this.#position();
    if (play) this.play();
  }

  play() {
    // A new source or a pause interrupts it, and a browser may want a click first.
    this.media.play().catch(() => {});
  }

  toggle() {
    if (this.media.paused) this.play();
    else this.media.pause();
  }

  #position() {
    // A little way into the frame, as rounding may otherwise land on the one before.
    this.media.currentTime = (this.timeMs + this.frameMs / 4) / 1000;
  }

  #moveTo(timeMs) {
    this.timeMs = timeMs;
    this.dispatchEvent(new Event("time"));
  }

  #listen() {
    const { media, signal } = this;
    const on = (type, listener) => media.addEventListener(type, listener, { signal });
    const onFrame = (_, { mediaTime }) => {
      media.requestVideoFrameCallback(onFrame);
      const frameMs = Math.round(mediaTime * 1000);
      if (!media.paused && !media.seeking) this.#moveTo(frameMs);
      this.dispatchEvent(new CustomEvent("frame", { detail: frameMs }));
      if (this.timeMs + 1.5 * this.frameMs > this.#stopMs) {
        media.pause();
        this.seek(this.#stopMs - this.frameMs);
      }
    };
    media.requestVideoFrameCallback(onFrame);
    for (const type of ["seeking", "waiting"]) on(type, () => fill(this.cover, loading()));
    for (const type of ["seeked", "canplay", "playing"]) on(type, () => fill(this.cover));
    on("loadedmetadata", () => {
      const isOff = Math.abs(media.duration * 1000 - this.durationMs) > LENGTH_TOLERANCE_MS;
      if (!this.#isPreview && (isOff || !media.videoWidth)) this.#fallBack();
      else this.#position();
    });
    on("error", () => {
      if (this.#isPreview) this.#fail(new Error("This browser cannot play the preview."));
      else this.#fallBack();
    });
    signal.addEventListener("abort", () => {
      media.removeAttribute("src");
      media.load();
    });
  }

  #fallBack() {
    this.#isPreview = true;
    this.#open();
  }

  async #open() {
    this.#attempt?.abort();
    this.#attempt = new AbortController();
    const signal = AbortSignal.any([this.signal, this.#attempt.signal]);
    fill(this.cover, loading());
    try {
      const playback = await get(path`/videos/${this.video.id}/playback`, {}, signal);
      const wasPlaying = !this.media.paused;
      this.#isPreview ||= !playback.source_url;
      this.element.classList.toggle("previewing", this.#isPreview);
      if (this.#isPreview) {
        playPreview(signal, this, playback, (error) => this.#fail(error));
      } else {
        this.media.src = url(playback.source_url);
      }
      if (wasPlaying) this.play();
    } catch (error) {
      if (!signal.aborted) this.#fail(error);
    }
  }

  #fail(error) {
    this.#attempt.abort();
    this.media.removeAttribute("src");
    this.media.load();
    fill(
      this.cover,
      failed(error, () => this.#open()),
    );
  }
}
