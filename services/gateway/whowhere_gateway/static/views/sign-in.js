// Exchanges an API key for a cookie. The page does not keep the key.

import { setTitle } from "../lib/address.js";
import { request } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { field } from "../parts/controls.js";
import { brand } from "../shell.js";

export function signInView(onSignedIn) {
  setTitle("Sign in");
  const key = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const failure = h("p.failure", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    const headers = { Authorization: `Bearer ${encodeURI(key.value.trim())}` };
    try {
      await request("POST", "/session", { headers });
      onSignedIn();
    } catch (error) {
      const isWrong = error.code === "unauthorized";
      fill(failure, isWrong ? "That key is not valid. It may have been revoked." : error.message);
      key.select();
    }
  };
  return h(
    "main.alone",
    h(
      "form.panel.sign-in",
      { onsubmit },
      brand(),
      h("h1", "Sign in"),
      field("API key", key),
      failure,
      h("button.button.primary", "Sign in"),
      h("small", "An administrator makes one with ", h("code", "whowhere keys create"), "."),
    ),
  );
}
