// The game: the call, the picture, everyone's cards, and the keys that work them.

import { h } from "./dom.js";
import { photoFinish } from "./finish.js";
import { openPaused } from "./game-sheets.js";
import { keyName, takeKey, toolButton, toolFor } from "./keys.js";
import { faceQuestion, recordLine } from "./learning.js";
import { adviceList, art, button, colourOf, countStepper, snapshot } from "./parts.js";
import { picture } from "./picture.js";
import { results } from "./results.js";
import { seatTags } from "./seats.js";
import { actEachTime, change, correct, openSheet, ui } from "./store.js";
import { undoButton } from "./undo.js";
import { countsStrip, newFace, verdictChoices, verdictStrip } from "./verdict.js";
import { tr, trn } from "./words.js";

const CALL_ART = { thief: "thief", who_shouted: "thief", muncher: "muncher", muncher_count: "muncher", munched: "muncher", countdown: "muncher", win: "winner", slip_slap: "hand", forgiven: "hand", tie: "hand", who_first: "hand", is_thief: "thief", is_muncher: "muncher" };
const LONG_CALL_CHARS = 32;

const isOver = (game) => game.phase === "over" || game.ended;
// A new deal keeps the log, and so the id.
const resultId = (game) => `${game.id} ${game.earlier_winners.length}`;
export const showsResults = (game) => isOver(game) && ui.reviewing !== resultId(game);

export function gameScreen(state) {
  const { game, camera } = state;
  if (showsResults(game)) return results(state, () => change({ reviewing: resultId(game) }));
  return h("main.game", { key: game.id },
    banner(game, camera),
    h(".table",
      picture(camera, seatTags(game.players, camera, { lit: game.due }), muncher(game.muncher), game.paused && h(".veil", tr("Paused")),
        h(".picture-notes", adviceList(camera))),
      showsFinish(game) && photoFinish(game.finish, game.players, game.rules.head_start, () => toggleFinish(game)),
      recordLine(game)),
    h("aside",
      h("ul.players", { class: game.players.length > 3 && "many" }, game.players.map((player) => playerTile(player, game))),
      faceQuestion(game) || newFace(game)),
    h(".last-word", countsStrip(game) || verdictStrip(game), undoButton(game.undo, game.effect, snapshot(game, game.undo?.t))),
    h("footer.tools",
      tools(game).map(toolButton),
      button(art("phone"), () => openSheet("devices"), "icon", { title: tr("Phones and screens"), "aria-label": tr("Phones and screens") }),
      state.unfinished.length > 0 && button(tr("Unfinished games"), () => openSheet("resume"), "sun"),
      h("span.facts", facts(game, camera))));
}

export function gameKey({ game }, event) {
  if (showsResults(game)) return;
  const key = keyName(event);
  const choices = !game.wants_counts && verdictChoices(game);
  const player = /^\d$/.test(key) && game.players[key - 1];
  const run = player && choices?.players?.includes(player)
    ? () => choices.pick(player.name)
    : toolFor(key, [...tools(game), ...(choices?.others ?? [])]);
  takeKey(event, run);
}

function tools(game) {
  return [
    isOver(game)
      ? { key: "Space", words: tr("Results"), run: () => change({ reviewing: null }) }
      : { key: "Space", words: game.paused ? tr("Play on") : tr("Pause"), run: () => correct("pause", { paused: !game.paused }) },
    { key: "L", words: tr("Last card"), run: () => openPaused("last", game), disabled: game.phase === "waiting" },
    { key: "C", words: tr("Fix cards"), run: () => openPaused("cards", game) },
    { key: "F", words: tr("Photo finish"), run: () => toggleFinish(game), disabled: !game.finish },
    { key: "P", words: tr("Players"), run: () => openPaused("players", game) },
    { key: "R", words: tr("Rules"), run: () => openSheet("rules") },
    { words: tr("Stop"), run: () => openSheet("leave") },
  ];
}

// A photo finish shows by itself until the next card lands, unless the table has opened or closed it.
const showsFinish = ({ finish }) => finish && (ui.finish?.url === finish.url ? ui.finish.open : finish.fresh);
const toggleFinish = (game) => change({ finish: { url: game.finish.url, open: !showsFinish(game) } });

export function banner(game, camera) {
  const call = game.calls[0];
  const quiet = !call || game.paused;
  const text = camera.lost ? tr("I cannot see! Waiting for the camera.")
    : game.paused ? camera.problem ?? tr("Paused")
    : call ? game.calls.map((each) => each.text).join(" ")
    : game.phase === "waiting" ? tr("Deal the cards, then flip!")
    : game.due ? tr("{name}'s turn", { name: game.due }) : "…";
  const colour = colourOf(game.players, call ? call.player : game.due);
  return h("header.banner", { role: "status", class: [quiet ? "quiet" : "call", text.length > LONG_CALL_CHARS && "long"], vars: { colour } },
    art((!quiet && CALL_ART[call.call]) || "referee"), h("h1", { key: text }, text));
}

function muncher(debt) {
  return debt && h(".countdown", { role: "timer" }, art("muncher"),
    debt.owed > 0 ? [h("b", { key: debt.owed }, debt.owed), h("span.name", tr("{name} owes", { name: debt.ower ?? tr("The next player") }))] : h("span.name", tr("Wait for it…")));
}

export function playerTile(player, game) {
  const { name, colour, out, owes_penalty: owesPenalty } = player;
  const owed = game.muncher?.ower === name && game.muncher.owed;
  const flag = owesPenalty ? tr("Pay a card") : owed > 0 ? tr("Owes {count}", { count: owed }) : name === game.due && tr("Your turn");
  return h("li.tile", { key: name, class: [name === game.due && "due", out && "out"], vars: { colour } },
    h("span.name", name),
    out ? button(tr("Out. Back in?"), () => correct("back_in", { player: name })) : countStepper(player, (by) => actEachTime("step_count", { player: name, by })),
    flag && h("span.flag", flag));
}

function facts({ pile_cards: pileCards, aside_cards: aside, seconds_left: left, recording }, { dropped }) {
  const clock = left !== null && tr("{time} left", { time: `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}` });
  return [
    recording && h("span.recording", tr("Recording")),
    dropped > 0 && h("small", trn("{count} frame dropped", "{count} frames dropped", dropped)),
    aside > 0 && h("small", tr("{aside} left over", { aside })),
    clock && h("b", clock),
    h("b", tr("Pile: {pile_cards}", { pile_cards: pileCards })),
  ];
}
