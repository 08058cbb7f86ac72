// A video's identification, arranged for asking who and where at a moment.

import { spanIndex, totalMs } from "../lib/spans.js";

const HUES = [260, 55, 155, 350, 305, 200, 90, 25, 125, 280];
const LIKELY = 0.5;

export function contentsOf({ people: found, shots }) {
  const people = found
    .map((person) => {
      const [screen_ms, speaking_ms] = [totalMs(person.appearances), totalMs(person.speech)];
      return { ...person, screen_ms, speaking_ms };
    })
    .sort((a, b) => !a.name - !b.name || b.screen_ms + b.speaking_ms - a.screen_ms - a.speaking_ms)
    .map((person, index) => ({
      ...person,
      colour: person.name ? colour(index) : "var(--nameless)",
    }));

  const places = new Map();
  const placedShots = shots.map((shot) => {
    const likely = (shot.locations ?? []).filter((place) => place.confidence >= LIKELY);
    const best = likely.find((place) => place.name) ?? likely[0];
    if (!best) return shot;
    if (!places.has(best.id)) {
      const own = best.name ? colour(places.size + HUES.length / 2) : "var(--nameless)";
      places.set(best.id, { id: best.id, name: best.name, colour: own, shots: [] });
    }
    const place = places.get(best.id);
    place.shots.push(shot);
    return { ...shot, place, confidence: best.confidence };
  });

  const ofPeople = (list) =>
    spanIndex(people.flatMap((person) => person[list].map((span) => ({ ...span, person }))));
  const shotsAt = spanIndex(placedShots);
  return {
    people,
    places: [...places.values()],
    seenAt: ofPeople("appearances"),
    heardAt: ofPeople("speech"),
    shotAt: (timeMs) => shotsAt(timeMs)[0],
  };
}

function colour(index) {
  return `oklch(67% 0.15 ${HUES[index % HUES.length]})`;
}
