// Each player's head start, forgiven slips and starting cards.

import { h } from "./dom.js";
import { eveningFor, suggestions } from "./evening.js";
import { sheet } from "./parts.js";
import { act } from "./store.js";
import { tr } from "./words.js";

export const HANDICAPS = [
  ["head_start", tr("Head start, ms"), tr("Their hand counts as this much earlier. Up to 250.")],
  ["forgiven_slips", tr("Forgiven slips"), tr("So many slip slaps in each game cost no card.")],
  ["starting_cards", tr("Starting cards"), tr("Deal them this many. The others share the rest.")],
];

/** `notes` are as for the house rules. */
export function handicapsTable(players, rules, notes = {}) {
  function box(rule, words, name) {
    const value = String(rules[rule][name] || "");
    return h("td", h("input", {
      type: "number", min: 0, step: rule === "head_start" ? 10 : 1, value, placeholder: "–", "aria-label": `${words}: ${name}`,
      async onchange({ target }) {
        if (!(await act("set_rule", { rule, player: name, value: target.value }))) target.value = value;
      },
    }));
  }
  return h("table.scores.handicaps",
    h("thead", h("tr", h("td"), HANDICAPS.map(([rule, words, hint]) => h("th", { scope: "col" }, words, h("small", notes[rule] ? h("mark", notes[rule]) : hint))))),
    h("tbody", players.map(({ name, colour }) =>
      h("tr", { key: name, vars: { colour } }, h("th", { scope: "row" }, name), HANDICAPS.map(([rule, words]) => box(rule, words, name))))));
}

export function handicapsSheet({ players, rules }, opened) {
  const evening = eveningFor(opened, players.map(({ name }) => name));
  const offers = suggestions(evening, rules.head_start);
  const advice = offers.length ? tr("Going by their past slaps, this would make it even:")
    : Object.keys(evening?.head_starts ?? {}).length ? tr("Going by their past slaps, this table is as even as I can make it.")
    : tr("After a game or two together, I can suggest a head start.");
  return sheet({ title: tr("Handicaps"), wide: true },
    handicapsTable(players, rules),
    evening && h("p.advice.hint", advice),
    offers.length > 0 && h(".row", offers));
}
