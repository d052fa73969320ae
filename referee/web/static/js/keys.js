// Tools that have both a button and a key. Each is `{ key, words, run, disabled }`, and `cap` if the key has a sign.

import { button, keyCap } from "./parts.js";

/** On a keyboard of another script, a letter goes by its place. */
export const keyName = ({ key, code }) => (key === " " ? "SPACE" : key > "~" && code.startsWith("Key") ? code.slice(3) : key.toUpperCase());

export const toolButton = ({ key, cap, words, run, disabled }) => button([key && keyCap(cap ?? key), words], run, "", { key: key ?? words, disabled });

/** What the tool with this `keyName` does, if it can be used. */
export const toolFor = (key, tools) => tools.find((tool) => tool.key?.toUpperCase() === key && !tool.disabled)?.run;

/** With nothing to `run`, the key is left to the browser. */
export function takeKey(event, run) {
  if (!run) return;
  event.preventDefault();
  document.activeElement?.blur(); // or Space would also press the button that was tapped last
  run();
}
