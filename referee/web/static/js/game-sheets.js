// The sheets that open over a game: fixing cards, changing the players, house rules, and leaving.

import { h } from "./dom.js";
import { historySheet } from "./history.js";
import { houseRules } from "./house-rules.js";
import { recordSheet } from "./learning.js";
import { button, colourOf, faceButton, facePicture, playerButton, sheet, snapshot } from "./parts.js";
import { picture } from "./picture.js";
import { SEAT_HOURS, hoursApart, seatTags } from "./seats.js";
import { act, change, changeSheet, closeSheet, correct, openSheet, ui } from "./store.js";
import { typeBox } from "./typing.js";
import { undoButton } from "./undo.js";
import { tr, trn } from "./words.js";

/** Pauses while the sheet is open: the list of cards would give a pattern away, and nobody plays while seats change. */
export async function openPaused(name, game) {
  const resumes = !game.paused && !game.ended;
  if (!resumes || (await correct("pause", { paused: true }))) openSheet(name, { resumes });
}

function closePaused() {
  if (ui.sheet?.resumes) correct("pause", { paused: false });
  closeSheet();
}

export function gameSheet(state) {
  switch (ui.sheet?.name) {
    case "cards": return ui.sheet.picking ? facePicker(state.game, ui.sheet.picking, () => pick(null)) : cardsSheet(state.game);
    case "last": return lastCardSheet(state.game);
    case "players": return playersSheet(state);
    case "rules": return houseRules(state.game.rules, { notes: state.game.rule_notes, players: state.game.players, tool: undoButton(state.game.undo) });
    case "history": return historySheet(ui.sheet, state.limits);
    case "record": return recordSheet(state.game);
    case "leave": return leaveSheet();
  }
}

export const EVENT_WORDS = { slap: tr("Slap"), take: tr("Took the pile"), shout: tr("Shout"), gap: tr("I lost sight of the pile") };
export const canChange = ({ type }) => ["card", "slap", "take"].includes(type);

const pick = (picking) => changeSheet({ picking });

function cardsSheet(game) {
  const { history, players, undo, effect, paused, ended, phase } = game;
  // Another page has let play go on.
  const hidden = !paused && !ended && phase !== "over";
  const row = (event) => {
    const colour = colourOf(players, event.player);
    const remove = event.gaps ? button(tr("Nothing was missed"), () => act("clear_gaps", { gaps: event.gaps })) : button(tr("Remove"), () => correct("remove", { target: event.t, kind: event.type }));
    const unseen = event.gaps && (event.gaps.length > 1 ? tr("Times that a card may have gone unseen: {count}", { count: event.gaps.length }) : tr("A card may have gone unseen."));
    const words = event.face?.name ?? EVENT_WORDS[event.type];
    return h("li", { key: `${event.type} ${event.t}`, vars: { colour } },
      snapshot(game, event.t),
      event.face ? facePicture(event.face) : h("span.face"),
      h("span.words", h("b", words), h("small", unseen ?? event.player ?? tr("Nobody in particular"))),
      canChange(event) && button(tr("Change"), () => pick(event)),
      button(event.type === "gap" ? tr("Add the card") : tr("Card missed before"), () => pick({ type: "missed", before: event.t, gap: Boolean(event.gaps) })), remove);
  };
  return sheet({ title: tr("Fix the cards"), close: closePaused, wide: true, tool: undoButton(undo, effect) },
    button(tr("A card is missing from the top"), () => pick({ type: "missed", before: null }), "sun"),
    hidden ? [h("p", tr("Play has gone on, so the cards are hidden.")), button(tr("Pause and show them"), () => openPaused("cards", { paused, ended }), "go")]
    : history.length ? h("ol.history", history.map(row)) : h("p", tr("No card has been played yet.")));
}

/** It stays with the card that was last when it opened, even if the referee then reports or retracts another. */
function lastCardSheet(game) {
  const card = (ui.sheet.card ??= game.history.find(({ type }) => type === "card"));
  if (!card && game.paused) ui.sheet.name = "cards";
  return card ? facePicker(game, card, closePaused) : cardsSheet(game);
}

export function facePicker(game, event, close) {
  const { faces, players } = game;
  const seen = snapshot(game, event.t ?? event.before);
  const done = async (request) => (await request) && close();
  const back = { close, closeWords: tr("Back"), wide: true };
  const playerRow = (choose) => h(".row", players.map((player) => playerButton(player, () => done(choose(player.name)))));
  if (event.type === "slap") {
    return sheet({ title: tr("Whose hand was first?"), ...back }, seen, playerRow((player) => correct("fix_slap", { target: event.t, player })));
  }
  if (event.type === "take") return sheet({ title: tr("Who took the pile?"), ...back }, seen, playerRow((player) => correct("fix_take", { target: event.t, player })));
  const choose = (card) => done(event.gap ? act("fill_gap", { gap: event.before, card }) : event.type === "missed" ? act("add_card", { card, before: event.before }) : correct("fix_card", { target: event.t, card }));
  return sheet({ title: tr("Which card was it?"), ...back },
    event.gap && seen,
    event.face && h(".face-editor", seen, facePicture(event.face), h("p.words", tr("I read it as: {name}", { name: event.face.name })),
      button(tr("There was no card"), () => done(correct("remove", { target: event.t, kind: "card" })))),
    h(".cards", faces.map((face) => faceButton(face, () => choose(face.label)))),
    event.type === "card" && [h("h3", tr("Or somebody else flipped it")), playerRow((player) => correct("fix_card", { target: event.t, player }))]);
}

function playersSheet({ game, camera, limits }) {
  const { players } = game;
  function move(player, clock) {
    const other = players.find((each) => each !== player && hoursApart(each.clock, clock) < SEAT_HOURS);
    return other ? correct("swap", { player: player.name, other: other.name }) : correct("move", { player: player.name, clock });
  }
  return sheet({ title: tr("Players"), close: closePaused, wide: true, tool: undoButton(game.undo, game.effect) },
    h(".players-editor",
      picture(camera, seatTags(players, camera, { move })),
      h(".column",
        h("p", tr("Drag a name to a new seat, or onto another name to swap. Cards move with their player.")),
        h("ul.saved", players.map(({ name, colour, cards, about }) =>
          h("li", { key: name, vars: { colour } }, h("span.words", h("b", name), h("small", about ? trn("Holds about {count} card", "Holds about {count} cards", cards) : trn("Holds {count} card", "Holds {count} cards", cards))),
            button(tr("Leave"), () => correct("leave", { player: name }), "", { "aria-label": tr("{name} leaves", { name }) })))),
        players.length < limits.max_players &&
          typeBox({ label: tr("A new player's name"), placeholder: tr("A new player"), verb: tr("Join"), maxlength: limits.name_chars }, (name) => act("join", { name })))));
}

function leaveSheet() {
  return sheet({ title: tr("Stop this game?"), closeWords: tr("Keep playing") },
    h(".row", button(tr("Deal again"), async () => (change({ notNow: true }), (await act("rematch")) && closeSheet()), "sun big"), button(tr("Back to set-up"), () => (change({ notNow: true, step: "camera" }), act("set_up")), "big")));
}
