// The sheets for one face of a deck, whether it was taught or learnt from a filmed game.

import { h } from "./dom.js";
import { button, facePicture, kindButtons, sheet } from "./parts.js";
import { hasTyped, takeTyped, typeBox } from "./typing.js";
import { tr } from "./words.js";

/** `mark` is given a kind, and `name` what was typed. `merge` is null if there is no other face. */
export function faceSheet(face, { mark, name, merge, close, limits }, ...moreButtons) {
  const markOrName = (kind) => (kind === "food" && hasTyped() ? takeTyped() : mark(kind));
  return sheet({ title: tr("What is this card?"), close },
    h(".face-editor", facePicture(face), h(".kinds", kindButtons(markOrName))),
    typeBox({ label: tr("The food's name"), about: face.picture, placeholder: tr("Name it, if you like"), verb: tr("Name it"), maxlength: limits.name_chars }, name),
    h(".row",
      button(tr("The cards' back"), () => mark("back")),
      button(tr("Merge with…"), merge, "", { disabled: !merge }),
      moreButtons));
}

export function mergeSheet(face, choices, close) {
  return sheet({ title: tr("Which card is it the same as?"), close, closeWords: tr("Cancel"), wide: true }, facePicture(face), choices);
}
