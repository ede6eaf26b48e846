// The token that a server may need: asked for once, and kept for this tab alone.

import { h } from "./dom.js";

const KEY = "headwater-token";
let kept = null;
let asking = null;
try {
  kept = sessionStorage.getItem(KEY);
} catch {
  // Storage is turned off, so the token lasts until the page is left.
}

export const token = () => kept;

function keep(value) {
  kept = value;
  try {
    sessionStorage.setItem(KEY, value);
  } catch {
    // As above.
  }
}

/** Resolves to whether one was given. Requests that are refused together share one dialog. */
export function askForToken(refusal) {
  asking ??= new Promise((resolve) => {
    const input = h("input", {
      type: "password",
      required: true,
      autocomplete: "off",
      pattern: "[ -~]*[!-~][ -~]*", // all that a header can carry
      title: "Plain letters, digits and punctuation",
    });
    const submit = (event) => {
      event.preventDefault();
      keep(input.value.trim());
      dialog.close("given");
    };
    const closed = () => {
      dialog.remove();
      asking = null;
      resolve(dialog.returnValue === "given");
    };
    const dialog = h(
      "dialog",
      { "aria-labelledby": "token-title", onclose: closed },
      h(
        "form.stack",
        { onsubmit: submit },
        h("h2", { id: "token-title" }, "This catalog needs a token"),
        h(
          "p.quiet",
          "Whoever runs Headwater can give you one. It is kept until you close this tab.",
        ),
        refusal && h("p.notice.bad", { role: "alert" }, refusal),
        h("label.field", "Token", input),
        h("button.primary", { type: "submit" }, "Continue"),
      ),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}
