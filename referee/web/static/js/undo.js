// Undo, for a game and for a deck. It says what it would take back, and takes back only that.

import { h } from "./dom.js";
import { ruleName } from "./house-rules.js";
import { button, keyCap } from "./parts.js";
import { act } from "./store.js";
import { tr } from "./words.js";

export const undo = (offer) => offer && act("undo", { change: offer.change });

/** `effect` is what that change did to the counts, and `picture` shows what it was about. */
export function undoButton(offer, effect, picture) {
  const words = offer?.rule ? tr("House rule: {rule_name}", { rule_name: ruleName(offer.rule) }) : offer?.words;
  return button([keyCap("Z"), tr("Undo"), picture, words && h("small", words, effect && h("span.effect", " ", effect))], () => undo(offer), "undo", { key: "undo", disabled: !offer });
}
