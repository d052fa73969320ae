// Boxes to type in. What was typed stays in its box until it is taken, through closed sheets and reloads.

import { h } from "./dom.js";

/** One line. `submit(text)` answers whether the text was taken. `about` tells apart boxes with one label. */
export function typeBox({ label, about = "", placeholder, verb, maxlength, autofocus = false }, submit) {
  const key = `${label} ${about}`;
  const write = (input, text) => sessionStorage.setItem(key, (input.value = text));
  async function onsubmit(event) {
    event.preventDefault?.();
    const input = event.target.elements[0];
    const text = input.value;
    if (!text.trim()) return true;
    write(input, ""); // at once, so that a quick typist's next name is not lost
    const taken = await submit(text);
    if (!taken && !input.value) write(input, (input.refused = text));
    return taken;
  }
  function mount(input) {
    input.value = sessionStorage.getItem(key) ?? "";
    if (autofocus) input.focus();
  }
  const oninput = ({ target }) => sessionStorage.setItem(key, target.value);
  return h("form.type-box", { onsubmit, key },
    h("input", { "aria-label": label, placeholder, maxlength, autocomplete: "off", spellcheck: "false", mount, oninput }),
    h("button.toy", verb));
}

/** @returns {any} */
const boxInView = () => (document.querySelector("dialog") ?? document).querySelector("form.type-box");

/** Text that the referee has refused waits for nothing: the table has been told why. */
export function hasTyped() {
  const input = boxInView()?.elements[0];
  return Boolean(input?.value.trim()) && input.value !== input.refused;
}

/** Submits what waits in the box, as Enter would. False if it is refused. */
export const takeTyped = async () => !hasTyped() || boxInView().onsubmit({ target: boxInView() });
