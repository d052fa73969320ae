// The sheets that open over a review, and the files that a game can be made into.

import { h } from "./dom.js";
import { facePicker } from "./game-sheets.js";
import { button, countStepper, faceButton, playerButton, sheet } from "./parts.js";
import { clockText } from "./playback.js";
import { counts } from "./review-counts.js";
import { facesSheet } from "./review-faces.js";
import { act, actSlowly, ask, change, changeSheet, closeSheet, correct, openSheet, ui } from "./store.js";
import { undoButton } from "./undo.js";
import { tr } from "./words.js";

export async function saveMoment(t) {
  const moment = await ask(tr("Cutting out the moment…"), `review/moment?t=${t}`);
  if (moment) openSheet("moment", { moment, made: Date.now() });
}

export async function renderGame() {
  const rendered = await ask(tr("Drawing and speaking the calls…"), "review/render");
  if (rendered) openSheet("rendered", { warnings: rendered.warnings, made: Date.now() });
}

export function reviewSheet({ review, limits }) {
  const done = async (request) => (await request) && closeSheet();
  const { t, player = null } = ui.sheet ?? {};
  switch (ui.sheet?.name) {
    case "change": return facePicker(review, ui.sheet.event, closeSheet);
    case "add_card":
      return sheet({ title: tr("Which card landed here?"), closeWords: tr("Back"), wide: true },
        h(".row", h("b", tr("Flipped by")), review.players.map((each) => playerButton(each, () => changeSheet({ player: each.name }), { chosen: each.name === player }))),
        h(".cards", review.faces.map((face) => faceButton(face, () => done(correct("add_card", { target: t, card: face.label, player }))))));
    case "add_slap":
    case "add_take":
      return sheet({ title: ui.sheet.name === "add_slap" ? tr("Whose hand was first?") : tr("Who took the pile?"), closeWords: tr("Back") },
        h(".row", review.players.map((each) => playerButton(each, () => done(correct(ui.sheet.name, { target: t, player: each.name }))))));
    case "faces": return facesSheet(review, limits);
    case "counts": return countsSheet(review, counts);
    case "moment": return momentSheet(ui.sheet.moment);
    case "rendered":
      return sheet({ title: tr("Whole video"), wide: true }, ui.sheet.warnings.map((warning) => h("p.advice", warning)), clip("game.mp4"),
        h("a.toy.go", { href: "made/game.mp4", download: "game with calls.mp4" }, tr("Save the video")));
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

function countsSheet({ undo }, { t, players }) {
  const step = ({ name, cards }) => (by) => act("set_count", { player: name, cards: cards + by, t });
  return sheet({ title: tr("Cards held at {time}", { time: clockText(t) }), tool: undoButton(undo) },
    h("p", tr("A count that you set holds from here on, whatever you correct before it.")),
    h("ul.players.many", players.map((player) => h("li.tile", { key: player.name, vars: { colour: player.colour } }, h("span.name", player.name), countStepper(player, step(player))))));
}
