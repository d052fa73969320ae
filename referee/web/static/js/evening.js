// What the past games say about those at the table: this evening's standings, new bests, and a fair head start.

import { h } from "./dom.js";
import { secondsText } from "./formats.js";
import { fetchHistory, openHistory } from "./history.js";
import { button } from "./parts.js";
import { act, change } from "./store.js";
import { tr } from "./words.js";

let known = { about: "", evening: null };

/** The referee's answer, or null until it has come. It is asked again whenever `about` has changed. */
export function eveningFor(...about) {
  const key = JSON.stringify(about);
  if (known.about !== key) {
    const asked = (known = { about: key, evening: null });
    fetchHistory("evening").then((evening) => ((asked.evening = evening), change({})));
  }
  return known.evening;
}

/** One button for each head start that differs from the one in force. None is ever applied without its tap. */
export function suggestions(evening, headStarts) {
  return Object.entries(evening?.head_starts ?? {}).filter(([name, ms]) => Object.hasOwn(headStarts, name) && ms !== headStarts[name]).map(([name, ms]) =>
    button(ms ? tr("Give {name} a head start of {ms} ms", { name, ms }) : tr("{name} needs no head start now", { name }),
      () => act("set_rule", { rule: "head_start", player: name, value: String(ms) }), "sun suggestion", { key: name }));
}

const bestText = ({ name, best_reaction_ms: ms, most_slaps_won: count }) =>
  (ms ? tr("{name}: fastest slap ever, {time}!", { name, time: secondsText(ms) }) : tr("{name}: most slaps ever won, {count}!", { name, count }));

/** For the results. */
export function eveningStrip(game) {
  const evening = eveningFor(game.id, game.earlier_winners, game.winners, game.players.map(({ name, place, stats }) => [name, place, stats]));
  const standings = evening?.standings ?? [];
  const chip = ({ name, colour, wins }) => h("li", { key: name, vars: { colour } }, h("span.name", name), standings.length > 2 && h("b", wins));
  const offers = suggestions(evening, game.rules.head_start);
  const [leader, second] = standings;
  return h("section.evening", { "aria-label": tr("This evening") },
    h(".score",
      standings.length > 0 && [h("b", tr("This evening")), h("ul.names", standings.length === 2 ? [chip(leader), h("li.tally", `${leader.wins}–${second.wins}`), chip(second)] : standings.map(chip))],
      button(tr("Past games"), openHistory, "quiet")),
    evening?.new_bests.length > 0 && h("p.advice.good", evening.new_bests.map(bestText).join(" ")),
    offers.length > 0 && h(".row", offers));
}
