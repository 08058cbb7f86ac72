// Feeds a video element with pieces of a preview, only just ahead of where it is playing.

import { request } from "../lib/api.js";

const PIECES_AHEAD = 2;
const KEPT_S = 120;

export function playPreview(signal, player, playback, onError) {
  const { media: element, durationMs } = player;
  const source = new MediaSource();
  const pieceS = playback.piece_ms / 1000;
  const lastPiece = Math.ceil(durationMs / playback.piece_ms) - 1;
  /** Since the last seek. A piece that holds less than it should must not be asked for again. */
  const appended = new Set();
  let buffer, loading;

  function isBuffered(piece) {
    const middleS = (piece * pieceS + Math.min((piece + 1) * pieceS, durationMs / 1000)) / 2;
    const { buffered } = buffer;
    const covers = (_, at) => buffered.start(at) <= middleS && middleS <= buffered.end(at);
    return Array.from(buffered).some(covers);
  }

  function nextPiece() {
    const nowS = element.readyState ? element.currentTime : player.timeMs / 1000;
    const first = Math.min(lastPiece, Math.floor(nowS / pieceS));
    const last = Math.min(lastPiece, first + (element.paused ? 1 : PIECES_AHEAD));
    for (let piece = first; piece <= last; piece++) {
      if (!appended.has(piece) && !isBuffered(piece)) return piece;
    }
  }

  function change(start) {
    return new Promise((resolve) => {
      buffer.addEventListener("updateend", resolve, { once: true });
      start();
    });
  }

  async function append(piece, wanted) {
    const address = `${playback.preview_url}/${piece}`;
    const bytes = await (await request("GET", address, { signal: wanted })).arrayBuffer();
    const [from, to] = [piece * pieceS - KEPT_S, piece * pieceS + KEPT_S];
    if (from > 0) await change(() => buffer.remove(0, from));
    if (to < source.duration) await change(() => buffer.remove(to, Infinity));
    await change(() => buffer.appendBuffer(bytes));
    appended.add(piece);
  }

  async function feed() {
    if (!buffer || loading || signal.aborted) return;
    const piece = nextPiece();
    if (piece === undefined) {
      if (source.readyState === "open" && isBuffered(lastPiece)) source.endOfStream();
      return;
    }
    const own = new AbortController();
    const wanted = AbortSignal.any([signal, own.signal]);
    loading = { piece, own };
    try {
      await append(piece, wanted);
    } catch (error) {
      if (!wanted.aborted) return onError(error);
    }
    loading = null;
    feed();
  }

  function onSeeking() {
    appended.clear();
    if (loading && loading.piece !== nextPiece()) loading.own.abort();
    feed();
  }

  function onOpen() {
    URL.revokeObjectURL(element.src);
    source.duration = durationMs / 1000;
    buffer = source.addSourceBuffer(playback.preview_type);
    feed();
  }

  source.addEventListener("sourceopen", onOpen, { once: true, signal });
  element.addEventListener("seeking", onSeeking, { signal });
  for (const type of ["timeupdate", "play"]) element.addEventListener(type, feed, { signal });
  element.src = URL.createObjectURL(source);
}
