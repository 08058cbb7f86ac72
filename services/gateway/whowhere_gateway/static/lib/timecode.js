// SMPTE timecode for the playhead. It counts as the server does, drop-frame included.

import { split, twoDigits } from "./format.js";

export function frameRate(info) {
  const [frames, seconds = 1] = (info.frame_rate ?? "25").split("/").map(Number);
  return frames / seconds;
}

/** A function from a time in milliseconds to its timecode. */
export function timecodes(info) {
  const rate = frameRate(info);
  const nominal = Math.max(1, Math.round(rate));
  const start = info.start_timecode ?? "00:00:00:00";
  const dropped = start.includes(";") ? nominal / 15 : 0;
  const [hour, minute, second, frame] = start.split(/[:;]/).map(Number);
  const minutes = hour * 60 + minute;
  const skipped = dropped * (minutes - Math.floor(minutes / 10));
  const first = (minutes * 60 + second) * nominal + frame - skipped;
  const [shortMinute, tenMinutes] = [60 * nominal - dropped, 600 * nominal - 9 * dropped];

  return (timeMs) => {
    let number = (first + Math.round((timeMs * rate) / 1000)) % (144 * tenMinutes);
    const shortMinutes = Math.max(0, Math.floor(((number % tenMinutes) - dropped) / shortMinute));
    number += dropped * (9 * Math.floor(number / tenMinutes) + shortMinutes);
    const time = split(Math.floor(number / nominal)).map(twoDigits);
    return `${time.join(":")}${dropped ? ";" : ":"}${twoDigits(number % nominal)}`;
  };
}
