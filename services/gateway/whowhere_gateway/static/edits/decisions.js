// Making a decision, saying what it was, and taking it back.

import { path, post } from "../lib/api.js";
import { announceChange } from "../lib/changes.js";
import { clock, count } from "../lib/format.js";
import { button } from "../parts/controls.js";
import { toast } from "../parts/toasts.js";

/** Those made in this tab, so that Undo never takes back a colleague's. */
let made = [];

export async function decide(address, body = {}) {
  const decision = await post(address, body);
  made.push(decision);
  announceChange();
  const action = button("Undo", () => undo(decision), { kind: "plain", key: "U" });
  toast(`${describe(decision)}.`, { action });
  return decision;
}

export async function undo(decision = made.at(-1)) {
  if (!decision) return toast("There is nothing to undo. Older decisions are in Review’s history.");
  try {
    await post(path`/decisions/${decision.id}/undo`);
  } catch (error) {
    if (error.problem?.status === 404) forget(decision);
    throw error;
  }
  forget(decision);
  announceChange();
  toast(`Undone: ${describe(decision)}.`);
}

export function describe({ kind, details }) {
  const [subject, verb] = kind.split(".");
  const { name, previous, appearances, moments, start_ms, end_ms } = details;
  const some =
    subject === "place" ? count(moments ?? 0, "shot") : count(appearances ?? 0, "appearance");
  const span =
    end_ms == null ? `from ${clock(start_ms)} on` : `${clock(start_ms)}–${clock(end_ms)}`;
  const sentences = {
    rename: previous ? `Renamed ${previous} to ${name}` : `Named ${name}`,
    merge: `Merged ${previous ?? `an unnamed ${subject}`} into ${name ?? "another"}`,
    confirm: appearances === 0 ? "Confirmed the name" : `Confirmed ${some}`,
    reject: `Rejected ${some}`,
    split: `Split off ${some}`,
    distinct: "Kept two people apart",
    protect: `Protected ${start_ms || end_ms ? span : "a whole video"}`,
  };
  return sentences[verb] ?? kind;
}

function forget({ id }) {
  made = made.filter((decision) => decision.id !== id);
}
