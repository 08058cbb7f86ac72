// Numbers, times and names as people read them.

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const twoDigits = (number) => String(number).padStart(2, "0");
export const date = (iso) => iso && DATE.format(new Date(iso));
export const dateAndTime = (iso) => MOMENT.format(new Date(iso));
export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** Rounded down, so that only certainty reads 100%. */
export const percent = (share) => `${Math.floor(share * 100 + 1e-6)}%`;

export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString()} ${number === 1 ? one : many}`;
}

export function clock(ms) {
  const [hours, minutes, seconds] = split(Math.floor(ms / 1000));
  return `${hours ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(seconds)}`;
}

export function duration(ms) {
  const [hours, minutes, seconds] = split(ms && Math.max(1, Math.round(ms / 1000)));
  if (hours) return `${hours.toLocaleString()} h ${minutes} min`;
  if (minutes >= 10) return `${minutes} min`;
  return minutes ? `${minutes} min ${seconds} s` : `${seconds} s`;
}

/** Someone unnamed has the start of their id, so that two of them can be told apart. */
export function personName(person) {
  const id = "person_id" in person ? person.person_id : person.id;
  return person.name ?? `Unnamed ${id?.slice(0, 4) ?? ""}`.trim();
}

export const placeName = (place) => place.name ?? `Unnamed place ${place.id.slice(0, 4)}`;
export const videoName = (video) =>
  video.title ?? video.filename ?? video.info?.filename ?? "Video";

export function presence({ screen_ms, speaking_ms }) {
  return screen_ms ? `${duration(screen_ms)} on screen` : `${duration(speaking_ms)} heard`;
}

export function split(seconds) {
  return [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
}
