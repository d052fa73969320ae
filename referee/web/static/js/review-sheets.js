// The sheets that open over a review, and the files that a game can be made into.

import { h } from "./dom.js";
import { facePicker } from "./game-sheets.js";
import { button, faceButton, playerButton, sheet } from "./parts.js";
import { act, actSlowly, ask, change, closeSheet, correct, openSheet, ui } from "./store.js";
import { tr } from "./words.js";

export async function saveMoment(t) {
  const moment = await ask(tr("Cutting out the moment…"), `review/moment?t=${t}`);
  if (moment) openSheet("moment", { moment, made: Date.now() });
}

export function reviewSheet({ review }) {
  const done = async (request) => (await request) && closeSheet();
  const { t, player = null } = ui.sheet ?? {};
  switch (ui.sheet?.name) {
    case "change": return facePicker(review, ui.sheet.event, closeSheet);
    case "add_card":
      return sheet({ title: tr("Which card landed here?"), closeWords: tr("Back"), wide: true },
        h(".row", h("b", tr("Flipped by")), review.players.map(({ name, colour }) =>
          button(h("span.name", name), () => change({ sheet: { ...ui.sheet, player: name } }), "player", { key: name, vars: { colour }, "aria-pressed": name === player }))),
        h(".cards", review.faces.map((face) => faceButton(face, () => done(correct("add_card", { target: t, card: face.label, player }))))));
    case "add_slap":
    case "add_take":
      return sheet({ title: ui.sheet.name === "add_slap" ? tr("Whose hand was first?") : tr("Who took the pile?"), closeWords: tr("Back") },
        h(".row", review.players.map((each) => playerButton(each, () => done(correct(ui.sheet.name, { target: t, player: each.name }))))));
    case "photos": return photosSheet(review.photos);
    case "moment": return momentSheet(ui.sheet.moment);
    case "close":
      return sheet({ title: tr("Close this review?"), closeWords: tr("Keep going") },
        h("p", tr("Every answer is saved. Open the video again to go on from here.")),
        h(".row", button(tr("Close it"), () => (change({ step: "camera" }), actSlowly(tr("Getting ready…"), "close_film")), "sun big"),
          button(tr("Start again"), () => (change({ step: "camera" }), actSlowly(tr("Getting ready…"), "start_again")), "big")),
        h("small", tr("Start again to change the players, the cards or the speed. The answers so far are kept in a log of their own.")));
  }
}

const clip = (name) => h("video.made", { src: `made/${name}?${ui.sheet.made}`, controls: true, autoplay: true, loop: true, playsinline: true });

function momentSheet({ seconds, names, files, bytes }) {
  const cards = Object.keys(files).filter((name) => name.startsWith("deck/")).length;
  return sheet({ title: tr("Save this moment"), wide: true },
    h(".players-editor", clip("moment.mp4"),
      h(".column",
        h("p", tr("This is all that the zip holds. Watch the clip first: a face that leans over the pile is in it.")),
        h("p.advice.hint.words", h("b", "moment.mp4"), tr("This clip of {seconds} s, with no sound.", { seconds: seconds.toFixed(1) })),
        h("p.advice.hint.words", h("b", "moment.jsonl"), tr("Its cards and slaps as you have corrected them, with the names replaced.")),
        h("ul.names", Object.entries(names).map(([name, alias]) => h("li", { key: name }, h("span.name", `${name} → ${alias}`)))),
        cards > 0 && h("p.advice.hint.words", h("b", "deck/"), tr("The cards, cut out of their photos. Pictures: {cards}.", { cards })),
        h("a.toy.go", { href: "made/moment.zip", download: "moment.zip" }, tr("Save the zip ({size} MB)", { size: (bytes / 1e6).toFixed(1) })),
        h("small", tr("Nothing is sent anywhere. You can attach the zip to a bug report.")))));
}

function photosSheet(photos) {
  return sheet({ title: tr("Learnt cards") },
    h("p", tr("A card that you name becomes another photo of that face, from the next game on. Take out any that is wrong or has fingers on it.")),
    photos.length === 0 && h("p.advice.hint", tr("This deck has learnt none yet.")),
    h("ul.saved", photos.map(({ name, face }) =>
      h("li", { key: name }, h("img.face", { src: `review/photos/${name}`, alt: "" }), h("span.words", h("b", face)), button(tr("Take out"), () => act("take_out_photo", { name }))))));
}
