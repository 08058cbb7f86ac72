// Tells whatever is on show that the archive has changed.

const changes = new EventTarget();

export function announceChange() {
  changes.dispatchEvent(new Event("change"));
}

export function onChange(signal, listener) {
  changes.addEventListener("change", () => listener(), { signal });
}
