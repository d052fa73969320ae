// Teaching a deck: faces appear as they are dealt, and a tap on one marks, names, splits, merges or retakes it.

import { h } from "./dom.js";
import { faceSheet, mergeSheet } from "./face-sheet.js";
import { adviceList, button, faceButton, facePicture, sheet } from "./parts.js";
import { picture } from "./picture.js";
import { masthead } from "./setup.js";
import { act, actSlowly, change, closeSheet, openSheet, sendPhoto, ui } from "./store.js";
import { undoButton } from "./undo.js";
import { tr, trn } from "./words.js";

export function teachScreen({ camera, teach }) {
  const { faces, missing, photo, retake, unfit, video_over: videoOver } = teach;
  const leave = async () => (await act("set_up")) && change({ step: "deck" });
  return [
    masthead(h(".corner", undoButton(teach.undo), button(tr("Back"), leave))),
    h("main.teach",
      h(".panel",
        h("h1", tr("Deal me the deck")),
        photo && !retake ? h("img.found", { src: photo.picture, alt: tr("Your photo, with a line round each card that I found") }) : picture(camera),
        retake ? retakePanel(retake) : photo ? [
          h("p.advice.found", { role: "status", class: photo.seems_short ? "" : "hint" }, h("b", photo.count), " ", photo.advice),
          photoButton(tr("Add another photo")),
        ] : [
          h("p", videoOver ? tr("The video is over.") : tr("One card at a time, face up, on one pile. Take your hand away after each.")),
          photoButton(tr("Or use one photo of all the cards")),
        ],
        !photo && adviceList(camera)),
      h(".panel",
        h("h2", { role: "status" }, faces.length ? trn("{count} face so far", "{count} faces so far", faces.length) : tr("Waiting for the first card…")),
        faces.length > 0 && h("p.advice", { class: missing.length || unfit ? "hint" : "good" },
          missing.length ? tr("Tap a card to tell me what it is. Not marked yet: {missing}.", { missing: missing.join(", ") }) : unfit ?? tr("Thief and Munchers are marked. The rest are foods.")),
        h(".cards", faces.map((face) => faceButton(face, () => openSheet("face", { number: face.number })))),
        button(tr("Save the deck"), async () => (await actSlowly(tr("Saving…"), "save_deck")) && change({ step: "deck" }), "go big next", { disabled: !faces.length }))),
  ];
}

function photoButton(words) {
  function onchange({ target }) {
    if (target.files.length) sendPhoto(target.files[0]);
    target.value = ""; // or choosing the same file again would do nothing
  }
  return [
    h("input.photo", { type: "file", accept: "image/*,.heic,.heif", hidden: true, onchange }),
    button(words, () => /** @type {HTMLElement} */ (document.querySelector("input.photo")).click()),
  ];
}

function retakePanel({ face, pictures }) {
  const keep = (url) => button([facePicture({ picture: url }), tr("Keep this")], () => act("keep_picture", { picture: url }), "card go", { key: url });
  return h("section.retake", { "aria-label": tr("Retake") },
    h(".face-editor",
      h("b.words", { role: "status" }, pictures.length ? tr("Does a picture below show {name}? If not, lay the card again.", { name: face.name }) : tr("Lay {name} on the pile again.", { name: face.name })),
      button(tr("Cancel"), () => act("cancel_retake"))),
    pictures.length > 0 && h(".cards", pictures.map(keep)));
}

export function teachSheet({ teach, limits }) {
  if (teach.clash) return clashSheet(teach.clash);
  const face = teach.faces.find(({ number }) => number === ui.sheet?.number);
  if (!face) return null;
  async function edit(action, fields) {
    const done = await act(action, { face: face.number, ...fields });
    if (done) closeSheet();
    return done;
  }
  const others = teach.faces.filter((other) => other !== face);
  if (ui.sheet.name === "merge") return mergeSheet(face, h(".cards", others.map((other) => faceButton(other, () => edit("merge_face", { into: other.number })))), closeSheet);
  const mark = (kind) => edit("mark_face", { kind });
  const name = (typed) => edit("name_face", { name: typed });
  const merge = others.length ? () => openSheet("merge", { number: face.number }) : null;
  return faceSheet(face, { mark, name, merge, close: closeSheet, limits },
    button(tr("Split"), () => edit("split_face"), "", { title: tr("Two different cards were taken for one") }),
    button(tr("Retake"), () => edit("retake_face")),
    button(tr("Not a card"), () => edit("forget_face")));
}

function clashSheet({ face, other }) {
  const answer = (clash) => () => act("name_face", { face: face.number, name: other.label, clash });
  const figure = (each, words) => h("figure", facePicture(each), h("figcaption", words));
  return sheet({ title: tr("Another card is {name} already", { name: other.name }), closeWords: tr("Cancel"), close: () => act("cancel_name") },
    h(".figures.clash", figure(face, tr("This card")), figure(other, other.name)),
    h(".row", button(tr("Both are {name}", { name: other.name }), answer("same"), "sun"), button(tr("Only this card is {name}", { name: other.name }), answer("move"), "sun")));
}
