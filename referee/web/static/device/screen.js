// A second screen at the table: the call, everyone's cards, and the last word on a slap.

import { wantsTap } from "../js/awake.js";
import { h } from "../js/dom.js";
import { banner } from "../js/game.js";
import { art, button, cardCount } from "../js/parts.js";
import { resultText } from "../js/formats.js";
import { undoButton } from "../js/undo.js";
import { verdictStrip } from "../js/verdict.js";
import { language, tr } from "../js/words.js";
import { ask, pause, Refusal } from "./link.js";

const RETRY_MS = 500, TOAST_MS = 4000;

/** Ends only with a `Refusal`. */
export async function beScreen(draw) {
  // The first tap changes the strip, so a second would land on whatever has moved under it.
  addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
  let table = null, seen = "", toast = null;
  const show = () => draw(page(table, answer), toast?.until > Date.now() && h(".toast", { role: "alert" }, toast.text));

  async function answer(action, fields) {
    try {
      await ask("/answer", JSON.stringify({ action, fields }));
    } catch (error) {
      toast = { text: error.status === 400 ? error.message : tr("The referee is not answering."), until: Date.now() + TOAST_MS };
    }
  }

  for (;;) {
    try {
      const response = await ask(`/table?seen=${seen}`);
      [table, seen] = [await response.json(), response.headers.get("x-tag")];
      if (table.language !== language) return location.reload();
    } catch (error) {
      if (error instanceof Refusal) throw error;
      // A result stays readable after the referee has stopped. Counts that may be stale do not.
      [table, seen] = [table?.game?.winners.length ? table : null, ""];
      await pause(RETRY_MS);
    }
    show();
  }
}

function page(table, answer) {
  const tap = wantsTap() && button(tr("Keep the screen on"), () => {}, "sun");
  if (!table?.game) return h(".waiting", { role: "status" }, art("referee"), h("p", table ? tr("Paired! The calls will show here.") : tr("Looking for the laptop…")), tap);
  const { game } = table, { players, winners, undo } = game;
  const result = winners.length > 0 && { call: "win", player: winners[0], text: resultText(winners) };
  return h("main.second",
    result ? banner({ ...game, paused: false, calls: [result] }, {}) : banner(game, table),
    verdictStrip(game, answer),
    h("ul.players", { class: players.length > 3 && "many" }, players.map((player) => tile(player, game))),
    h("footer.tools", tap, undo && undoButton(undo, game.effect, () => answer("undo", { change: undo.change })), h("span.facts", h("b", tr("Pile: {pile_cards}", { pile_cards: game.pile_cards })))));
}

function tile({ name, colour, cards, about, out, owes_penalty: owesPenalty }, { due, muncher }) {
  const flag = owesPenalty ? tr("Pay a card") : muncher?.ower === name && muncher.owed > 0 ? tr("Owes {count}", { count: muncher.owed }) : name === due && tr("Your turn");
  return h("li.tile", { key: name, class: [name === due && "due", out && "out"], vars: { colour } },
    h("span.name", name), h(".count", cardCount(cards, about)), flag && h("span.flag", flag));
}
