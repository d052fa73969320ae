// A second screen at the table: the call, everyone's cards, and the laptop's corrections to the play.

import { wantsTap } from "../js/awake.js";
import { h } from "../js/dom.js";
import { resultText } from "../js/formats.js";
import { gameSheet, openPaused } from "../js/game-sheets.js";
import { banner, playerTile } from "../js/game.js";
import { art, button, toastLine } from "../js/parts.js";
import { change, connectThrough, correct, toast } from "../js/store.js";
import { undoButton } from "../js/undo.js";
import { countsStrip, newFace, verdictStrip } from "../js/verdict.js";
import { language, tr } from "../js/words.js";
import { ask, pause, Refusal } from "./link.js";

const RETRY_MS = 500;

const pictures = new Map(); // an image cannot send the key, so each card's is fetched for it

/** Ends only with a `Refusal`. */
export async function beScreen(draw) {
  // The first tap changes the strip, so a second would land on whatever has moved under it.
  addEventListener("click", (event) => event.detail > 1 && !(event.target instanceof Element && event.target.closest(".step-count")) && event.stopPropagation(), { capture: true });
  const show = connectThrough((table) => draw(page(table), (table?.game && gameSheet(table)) || toastLine()), answer);
  let table = null, seen = "";
  for (;;) {
    try {
      const response = await ask(`/table?seen=${seen}`);
      [table, seen] = [await response.json(), response.headers.get("x-tag")];
      if (table.language !== language) return location.reload();
      if (table.game) await addPictures(table.game);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      // A result stays readable after the referee has stopped. Counts that may be stale do not.
      [table, seen] = [table?.game?.winners.length ? table : null, ""];
      await pause(RETRY_MS);
    }
    show(table);
  }
}

async function answer(action, fields, stamp) {
  try {
    await ask(`/answer?stamp=${stamp}`, JSON.stringify({ action, fields }));
    change({ toast: null });
    return true;
  } catch (error) {
    toast(error.status === 400 ? error.message : tr("The referee is not answering."));
    return false;
  }
}

function addPictures({ faces, untold, history }) {
  const fetchPicture = (path) => ask(`/${path}`).then(async (response) => URL.createObjectURL(await response.blob())).catch(() => void pictures.delete(path));
  return Promise.all([...faces, ...untold, ...history.map(({ face }) => face)].filter((face) => face?.picture).map(async (face) => {
    if (!pictures.has(face.picture)) pictures.set(face.picture, fetchPicture(face.picture));
    face.picture = await pictures.get(face.picture);
  }));
}

function page(table) {
  const tap = wantsTap() && button(tr("Keep the screen on"), () => {}, "sun");
  if (!table?.game) return h(".waiting", { role: "status" }, art("referee"), h("p", table ? tr("Paired! The calls will show here.") : tr("Looking for the laptop…")), tap);
  const { game } = table, { players, winners, undo } = game;
  const result = winners.length > 0 && { call: "win", player: winners[0], text: resultText(winners) };
  return h("main.second",
    result ? banner({ ...game, paused: false, calls: [result] }, {}) : banner(game, table),
    countsStrip(game) || verdictStrip(game) || newFace(game),
    h("ul.players", { class: players.length > 3 && "many" }, players.map((player) => playerTile(player, game))),
    h("footer.tools", tap,
      game.paused && button(tr("Play on"), () => correct("pause", { paused: false }), "go"),
      button(tr("Fix cards"), () => openPaused("cards", game), "", { key: "cards" }),
      undo && undoButton(undo, game.effect),
      h("span.facts", h("b", tr("Pile: {pile_cards}", { pile_cards: game.pile_cards })))));
}
