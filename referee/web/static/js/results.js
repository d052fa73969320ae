// The end of a game: the winner, everybody's figures, and a rematch.

import { h } from "./dom.js";
import { eveningStrip } from "./evening.js";
import { resultText, secondsText } from "./formats.js";
import { art, button } from "./parts.js";
import { makeHighlights, makeReport } from "./report.js";
import { act, actSlowly } from "./store.js";
import { undoButton } from "./undo.js";
import { tr } from "./words.js";

const CONFETTI = 26;

const COLUMNS = [
  [tr("Cards"), ({ cards, about }) => (about ? tr("about {count}", { count: cards }) : cards)],
  [tr("Slaps"), ({ stats }) => stats.slaps],
  [tr("Won"), ({ stats }) => stats.slaps_won],
  [tr("Slips"), ({ stats }) => stats.slips],
  [tr("Fastest"), ({ stats }) => secondsText(stats.best_reaction_ms)],
  [tr("Average"), ({ stats }) => secondsText(stats.mean_reaction_ms)],
];

export function results({ game, demo }, backToTable) {
  const { winners, players } = game;
  const title = winners.length ? resultText(winners) : tr("The video is over");
  const ranked = [...players].sort((a, b) => a.place - b.place);
  return h("main.results",
    winners.length > 0 && h(".confetti", { "aria-hidden": true }, Array.from({ length: CONFETTI }, (_, index) =>
      h("i", { vars: { x: index / CONFETTI, delay: (index * 0.618) % 1, colour: players[index % players.length].colour } }))),
    h(".panel",
      h(".crown", art(winners.length ? "winner" : "referee"), h("h1", title)),
      h("table",
        h("thead", h("tr", h("td"), COLUMNS.map(([heading]) => h("th", { scope: "col" }, heading)))),
        h("tbody", ranked.map((player) => h("tr", { key: player.name, vars: { colour: player.colour } },
          h("th", { scope: "row", "data-place": winners.length ? player.place : null }, player.name), COLUMNS.map(([, figure]) => h("td", figure(player))))))),
      !demo && eveningStrip(game),
      h(".row",
        button(demo ? tr("Watch again") : tr("Rematch"), () => actSlowly(tr("Getting ready…"), "rematch"), "go big"),
        button(demo ? tr("Set up our own game") : tr("Back to set-up"), () => act("set_up")),
        button(tr("Fix a call"), backToTable),
        button(tr("Report"), makeReport),
        button(tr("Highlights"), makeHighlights),
        game.filmed && button(tr("Review the video"), () => actSlowly(tr("Opening the video…"), "review_this_game")),
        game.undo && undoButton(game.undo, game.effect))));
}
