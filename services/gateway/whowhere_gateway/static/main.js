// Starts the page, and shows the view that the address names.

import { currentAddress, link, setTitle } from "./lib/address.js";
import { get } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { canEdit, loadSession, session } from "./lib/session.js";
import { catchStrayDrops } from "./parts/dropping.js";
import { empty, failed, loading } from "./parts/states.js";
import { restoreTheme, shell } from "./shell.js";
import { addView } from "./views/add.js";
import { peopleView, placesView, videosView } from "./views/lists.js";
import { personView } from "./views/person.js";
import { placeView } from "./views/place.js";
import { reviewView } from "./views/review.js";
import { searchView } from "./views/search.js";
import { signInView } from "./views/sign-in.js";
import { videoView } from "./views/video.js";

// A view is given `{id, query, signal}`, and returns its content. The signal aborts on leaving.
const SECTIONS = {
  search: { title: "Search", icon: "search", view: searchView },
  videos: { title: "Videos", icon: "video", view: videosView, item: videoView },
  people: { title: "People", icon: "person", view: peopleView, item: personView },
  places: { title: "Places", icon: "place", view: placesView, item: placeView },
  review: { title: "Review", icon: "review", view: reviewView, forEditors: true },
  add: { title: "Add", icon: "add", view: addView, forEditors: true },
};

const app = document.getElementById("app");
let life;

async function start() {
  life?.abort();
  const { signal } = (life = new AbortController());
  try {
    await loadSession();
    if (!session.role) return fill(app, signInView(start)).querySelector("input").focus();
    const sections = new Map(
      Object.entries(SECTIONS).filter(([, s]) => canEdit() || !s.forEditors),
    );
    const [health, videos] = await Promise.all([get("/health"), get("/videos", { limit: 1 })]);
    if (signal.aborted) return;
    const frame = shell(signal, sections, health, start);
    fill(app, frame.element);
    route(signal, sections, frame, videos.total || !canEdit() ? "search" : "add");
  } catch (error) {
    fill(app, h("main.alone", failed(error, start)));
  }
}

function route(signal, sections, frame, home) {
  let visit;
  async function show(event) {
    if (!currentAddress().section) history.replaceState(null, "", link(`/${home}`));
    const address = currentAddress();
    const section = sections.get(address.section);
    visit?.abort();
    visit = new AbortController();
    const wanted = AbortSignal.any([signal, visit.signal]);
    closeDialogs();
    setTitle(section?.title ?? "No such page");
    frame.markCurrent(address.section);
    fill(frame.main, loading());
    if (event) frame.main.focus({ preventScroll: true });
    try {
      const view = (address.id && section?.item) || section?.view || missing;
      const content = await view({ ...address, signal: wanted });
      if (wanted.aborted) return;
      fill(frame.main, content).querySelector("[data-first]")?.focus({ preventScroll: true });
    } catch (error) {
      if (!wanted.aborted) fill(frame.main, failed(error, show));
    }
  }
  addEventListener("hashchange", show, { signal });
  signal.addEventListener("abort", closeDialogs);
  show();
}

function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

function missing() {
  return empty("search", "There is no such page", "It may need a key that can edit.");
}

addEventListener("unauthorized", () => {
  if (!session.role) return;
  session.role = null;
  start();
});
restoreTheme();
catchStrayDrops();
start();
