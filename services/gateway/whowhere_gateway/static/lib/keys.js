// Keyboard shortcuts. They never take a key from a field, or from a dialog that is open.

const TYPING = "input:not([type=checkbox], [type=range], [type=file]), select, textarea";
const PRESSABLE = "a, button, summary, input[type=checkbox]";

/** Keys are as `KeyboardEvent.key` in lower case, with `space`, `ctrl+` and `shift+`. */
export function shortcuts(signal, bindings, dialog = null) {
  const listener = (event) => {
    if (event.defaultPrevented || event.altKey || event.target.closest(TYPING)) return;
    if (([...document.querySelectorAll("dialog[open]")].at(-1) ?? null) !== dialog) return;
    const key = nameOf(event);
    if (["space", "enter"].includes(key) && event.target.closest(PRESSABLE)) return;
    if (!Object.hasOwn(bindings, key)) return;
    event.preventDefault();
    // A key that is held down must not decide a whole queue.
    if (!event.repeat || /arrow|^[jk]$/.test(key)) bindings[key]();
  };
  document.addEventListener("keydown", listener, { signal });
}

export function nameOf({ key = "", ctrlKey, metaKey, shiftKey }) {
  const name = key === " " ? "space" : key.toLowerCase();
  const shifted = shiftKey && name.length > 1;
  return `${ctrlKey || metaKey ? "ctrl+" : ""}${shifted ? "shift+" : ""}${name}`;
}
