// The terms of a search. Each change is searched for at once.

import { fill, h, refill } from "../lib/dom.js";
import { checkbox, field, filterBox, iconButton, select } from "../parts/controls.js";
import { fileInput, PICTURES } from "../parts/dropping.js";
import { icon } from "../parts/icons.js";
import { PEOPLE, picker, PLACES } from "../parts/picker.js";

const CERTAINTIES = [
  ["0.9", "Very likely"],
  ["", "Likely"],
  ["0.1", "Possible"],
  ["0", "Every shot, ranked"],
];
const SUBJECTS = [
  ["", "Its face, or else its place"],
  ["face", "Its face"],
  ["place", "Its place"],
];
export const FILTERS = ["speaking", "collection", "aired_from", "aired_to", "min_score"];

/** `terms` has `people`, `place`, `picture`, `of` and the API's other parameters. */
export function searchForm(terms, onChange) {
  const [who, where, like] = [h(".chips"), h(".chips"), h(".chips")];
  let pictureAddress;

  function change(changes) {
    Object.assign(terms, changes);
    drawChips();
    onChange();
  }

  function chip(picture, name, changes, next) {
    const remove = () => {
      change(changes);
      next.focus();
    };
    return h("span.chip", picture, h("bdi", name), iconButton("close", `Remove ${name}`, remove));
  }

  function drawChips() {
    const { people, place, picture } = terms;
    const personChip = (person) => {
      const others = { people: people.filter((other) => other !== person) };
      return chip(PEOPLE.picture(person), person.label, others, whoPicker.input);
    };
    fill(who, people.map(personChip));
    fill(
      where,
      place && chip(PLACES.picture(place), place.label, { place: null }, wherePicker.input),
    );
    URL.revokeObjectURL(pictureAddress);
    if (!picture) return fill(like);
    pictureAddress = URL.createObjectURL(picture);
    const thumbnail = h("span.frame", h("img", { src: pictureAddress, alt: "" }));
    const subject = select(SUBJECTS, terms.of ?? "", { "aria-label": "Look for", ...bound("of") });
    refill(like, chip(thumbnail, picture.name, { picture: null }, file), subject);
  }

  function bound(name) {
    const onchange = ({ target }) =>
      change({ [name]: target.type === "checkbox" ? target.checked || null : target.value });
    return { onchange, "data-key": name };
  }

  const labelled = (item) => ({ ...item, label: item.name });
  const addPerson = (person) => {
    const others = terms.people.filter(({ id }) => id !== person.id);
    change({ people: [...others, labelled(person)] });
  };
  const whoPicker = picker(PEOPLE, {
    label: "Who",
    onPick: addPerson,
    attributes: { placeholder: "Who", "data-first": !terms.people.length && !terms.place },
  });
  const wherePicker = picker(PLACES, {
    label: "Where",
    onPick: (place) => change({ place: labelled(place) }),
    attributes: { placeholder: "Where" },
  });
  const onBackspace = (changes) => (event) => {
    if (event.key === "Backspace" && !event.target.value && !event.repeat) change(changes());
  };
  whoPicker.input.addEventListener(
    "keydown",
    onBackspace(() => ({ people: terms.people.slice(0, -1) })),
  );
  wherePicker.input.addEventListener(
    "keydown",
    onBackspace(() => ({ place: null })),
  );

  const takePicture = ([picture]) => change({ picture });
  const file = fileInput("Search by picture", takePicture, { accept: PICTURES });
  const input = (name, type) => h("input", { type, value: terms[name], ...bound(name) });
  const filters = h(
    "details.filters",
    { open: FILTERS.some((name) => name !== "speaking" && terms[name]) },
    h("summary", icon("filter"), "Filters"),
    h(
      ".columns",
      field("Collection", input("collection")),
      field("Aired from", input("aired_from", "date")),
      field("Aired until", input("aired_to", "date")),
      field("Certainty", select(CERTAINTIES, terms.min_score ?? "", bound("min_score"))),
    ),
  );
  const element = h(
    "form.search-form",
    { role: "search", onsubmit: (event) => event.preventDefault() },
    h(
      ".terms",
      h(".box.who", icon("person"), who, whoPicker.element),
      h(".box", icon("place"), where, wherePicker.element),
      filterBox("Words on screen", terms.text, (text) => change({ text }), "text"),
      h("label.button", icon("picture"), "Picture", file),
    ),
    like,
    checkbox("Only while speaking", { checked: Boolean(terms.speaking), ...bound("speaking") }),
    filters,
  );
  drawChips();
  return { element, takePicture };
}
