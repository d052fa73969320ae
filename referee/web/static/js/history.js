// Past games, this evening's standings and personal bests. A name in a past game can be put right here.

import { h } from "./dom.js";
import { dateText, resultText, secondsText } from "./formats.js";
import { button, sheet } from "./parts.js";
import { act, change, changeSheet, openSheet, toast, ui } from "./store.js";
import { typeBox } from "./typing.js";
import { tr } from "./words.js";

/** The answer, or null if the referee has stopped. */
export const fetchHistory = (path) => fetch(`history/${path}`).then((response) => response.json()).catch(() => null);

const update = (changes) => ui.sheet?.name === "history" && changeSheet(changes);

export async function openHistory() {
  const page = await fetchHistory("games");
  if (page) openSheet("history", { ...page, tab: "games" });
  else toast(tr("The referee is not answering."));
}

/** Lists the games again, as far back as the log numbered `until`. */
async function listUntil(until) {
  let listed = { games: [], next: 0 };
  while (listed.next !== null && listed.next <= until) {
    const page = await fetchHistory(`games?start=${listed.next}`);
    if (!page) return;
    listed = { ...page, games: [...listed.games, ...page.games] };
  }
  update({ ...listed, until, renaming: null });
}

async function showBests() {
  update({ tab: "bests", bests: null });
  while (ui.sheet?.tab === "bests") {
    const bests = await fetchHistory("bests");
    update({ bests });
    if (!bests?.unread) return;
  }
}

export function historySheet({ tab, games, next, standings, bests }, limits) {
  const tabButton = (name, words, show) => button(words, show, tab === name ? "sun" : "", { "aria-pressed": tab === name });
  return sheet({ title: tr("Past games"), wide: true },
    h(".row", tabButton("games", tr("Games"), () => update({ tab: "games" })), tabButton("bests", tr("Personal bests"), showBests)),
    tab === "bests" ? bestsTable(bests) : [
      standings.length > 0 && [h("h3", { key: "evening" }, tr("This evening")), figures(standings, STANDINGS, "standings")],
      h("p", games.length || next ? tr("Tap a name to correct it.") : tr("No game has been played yet.")),
      h("ol.past-games", games.map((game, index) => gameRow(game, index, limits))),
      next !== null && button(tr("Older games"), () => listUntil(next)),
    ]);
}

function gameRow({ log, open, played_at: playedAt, winners, players, damaged }, index, limits) {
  const renaming = ui.sheet.renaming?.index === index && ui.sheet.renaming.player;
  async function rename(name) {
    if (!(await act("rename_player", { log, player: renaming, name }))) return false;
    // The open game has to be closed for it, so the page is back in set-up.
    if (open) change({ step: "players", sheet: null });
    else await listUntil(ui.sheet?.until ?? 0);
    return true;
  }
  const title = damaged ? tr("{name} cannot be read", { name: damaged }) : winners.length ? resultText(winners) : tr("Not finished");
  return h("li", { key: `${log} ${index}` },
    h("span.words", h("b", title), h("small", dateText(playedAt))),
    h(".places", players.map(({ name, place, colour }) =>
      button([winners.length > 0 && h("i", place), h("span.name", name)], () => update({ renaming: renaming === name ? null : { index, player: name } }), "player",
        { key: name, vars: { colour }, "aria-label": tr("Correct the name {name}", { name }), "aria-expanded": renaming === name }))),
    renaming && typeBox({ label: tr("The right name"), about: `${log} ${renaming}`, placeholder: tr("Who played as {name}?", { name: renaming }), verb: tr("Change"), maxlength: limits.name_chars, autofocus: true }, rename));
}

const STANDINGS = [
  [tr("Wins"), (row) => row.wins],
  [tr("Places"), (row) => row.places.join(", ")],
  [tr("Slaps won"), (row) => row.slaps_won],
  [tr("Fastest"), (row) => secondsText(row.best_reaction_ms)],
];
const BESTS = [
  [tr("Games"), (row) => row.games],
  [tr("Wins"), (row) => row.wins],
  [tr("Most slaps won in a game"), (row) => row.most_slaps_won],
  [tr("Fastest"), (row) => secondsText(row.best_reaction_ms)],
];

function figures(rows, columns, key) {
  return h("table.scores", { key },
    h("thead", h("tr", h("td"), columns.map(([heading]) => h("th", { scope: "col" }, heading)))),
    h("tbody", rows.map((row) => h("tr", { key: row.name, vars: { colour: row.colour } },
      h("th", { scope: "row" }, row.name), columns.map(([, figure]) => h("td", figure(row)))))));
}

function bestsTable(bests) {
  return bests && [
    bests.unread > 0 && h("p.advice.hint", { role: "status" }, tr("Older games still to read: {count}", { count: bests.unread })),
    bests.players.length ? figures(bests.players, BESTS, "bests") : h("p", tr("No game has been played yet.")),
  ];
}
