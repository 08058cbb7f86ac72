// Parts of a view that load themselves, and load again when the archive changes.

import { currentAddress, remember } from "../lib/address.js";
import { onChange } from "../lib/changes.js";
import { h, refill } from "../lib/dom.js";
import { iconButton } from "./controls.js";
import { failed, loading } from "./states.js";

/** `load` is given a signal. What is on show stays until its replacement has come. */
export function live(signal, load, render) {
  const element = h(".region", loading());
  let running, shown;
  async function reload() {
    running?.abort();
    running = new AbortController();
    const wanted = AbortSignal.any([signal, running.signal]);
    element.ariaBusy = "true";
    try {
      const data = await load(wanted);
      const latest = JSON.stringify(data);
      // What has not changed is left alone, for the sake of a screen reader that is reading it.
      if (!wanted.aborted && latest !== shown) {
        refill(element, render(data));
        shown = latest;
      }
    } catch (error) {
      if (wanted.aborted) return;
      refill(element, failed(error, reload));
      shown = null;
    }
    if (!wanted.aborted) element.ariaBusy = null;
  }
  onChange(signal, reload);
  reload();
  return { element, reload };
}

/**
 * One page of a list at a time. `load` is given `{limit, offset}` and a signal.
 * With `inAddress`, the page outlasts a reload and the Back button.
 */
export function paged(signal, { load, render, none, limit = 60, inAddress = false }) {
  let offset = (inAddress && Number(currentAddress().query.get("offset"))) || 0;

  function turnTo(wanted) {
    offset = wanted;
    if (inAddress) remember({ offset: offset || null });
    return region.reload();
  }

  async function loadPage(wanted) {
    const page = await load({ limit, offset }, wanted);
    if (page.results.length || !offset) return { ...page, offset };
    offset = Math.max(0, Math.min(offset - limit, Math.floor((page.total - 1) / limit) * limit));
    return loadPage(wanted);
  }

  async function turnPage(wanted) {
    await turnTo(wanted);
    if (region.element.getBoundingClientRect().top < 0) region.element.scrollIntoView();
  }

  const region = live(signal, loadPage, (page) =>
    page.results.length
      ? [render(page.results, page), pager(offset, limit, page.total, turnPage)]
      : none(page),
  );
  return { ...region, restart: () => turnTo(0) };
}

export function pager(offset, limit, total, turnTo) {
  if (total <= limit) return null;
  const step = (drawing, label, to) => {
    const isPossible = to >= 0 && to < total;
    const control = iconButton(drawing, label, () => isPossible && turnTo(to));
    control.ariaDisabled = String(!isPossible);
    return control;
  };
  const [first, last, all] = [offset + 1, Math.min(total, offset + limit), total].map((number) =>
    number.toLocaleString(),
  );
  return h(
    "nav.pager",
    { "aria-label": "Pages" },
    step("previous", "Previous page", offset ? Math.max(0, offset - limit) : -1),
    h("span", `${first}–${last} of ${all}`),
    step("next", "Next page", offset + limit),
  );
}
