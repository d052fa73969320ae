// What a review has learnt of the deck: its faces, to be marked, named, merged or dropped, and further photos of them.

import { h } from "./dom.js";
import { faceSheet, mergeSheet } from "./face-sheet.js";
import { button, faceButton, sheet } from "./parts.js";
import { act, openSheet, ui } from "./store.js";
import { undoButton } from "./undo.js";
import { tr } from "./words.js";

const faceButtons = (faces, pick) => h(".cards", faces.map((each) => faceButton({ ...each, number: each.face }, () => pick(each.face))));

export function facesSheet({ learnt, untold, photos, deck, undo, effect }, limits) {
  const face = learnt.find((each) => each.face === ui.sheet.face);
  if (face) return learntFaceSheet(face, learnt, limits);
  return sheet({ title: tr("Learnt cards"), wide: true, tool: undoButton(undo, effect) },
    learnt.length > 0 && [
      h("p", tr("Tap a card to tell me what it is. I judge the game again at once."), " ", h("small", tr("Set-up offers these cards as {deck}.", { deck }))),
      faceButtons(learnt, (picked) => openSheet("faces", { face: picked })),
      untold.length > 0 && button(tr("The rest are foods"), () => act("mark_foods", { faces: untold.map(({ label }) => label) }), "go"),
    ],
    h("p", tr("A card that you name becomes another photo of that face, from the next game on. Take out any that is wrong or has fingers on it.")),
    photos.length + learnt.length === 0 && h("p.advice.hint", tr("This deck has learnt none yet.")),
    h("ul.saved", photos.map(({ name, face: words }) =>
      h("li", { key: name }, h("img.face", { src: `review/photos/${name}`, alt: "" }), h("span.words", h("b", words)), button(tr("Take out"), () => act("take_out_photo", { name }))))));
}

function learntFaceSheet(face, learnt, limits) {
  const close = () => openSheet("faces");
  async function edit(action, fields) {
    const done = await act(action, { face: face.face, ...fields });
    if (done) close();
    return done;
  }
  const others = learnt.filter((other) => other.label !== face.label);
  if (ui.sheet.merging) return mergeSheet(face, faceButtons(others, (into) => edit("merge_face", { into })), close);
  const mark = (kind) => edit("call_face", { kind });
  const name = (typed) => edit("name_face", { name: typed });
  const merge = others.length ? () => openSheet("faces", { face: face.face, merging: true }) : null;
  return faceSheet(face, { mark, name, merge, close, limits }, button(tr("Drop it"), () => edit("drop_face")));
}
