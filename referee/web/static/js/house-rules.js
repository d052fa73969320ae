// The sheet of house rules, the same before a game and during it.

import { h } from "./dom.js";
import { HANDICAPS, handicapsTable } from "./handicaps.js";
import { sheet, toggle } from "./parts.js";
import { act } from "./store.js";
import { tr } from "./words.js";

// The rule, its words, a hint, and the values that mean on and off.
const SWITCHES = [
  ["coach", tr("Coach"), tr("For learners: names a pattern that nobody slaps, and says whose turn it is.")],
  ["full_calls", tr("Full calls"), tr("For learners: says each call in full, with its count.")],
  ["munchers", tr("Munchers"), tr("Switch off for the easy game, and take them out of the deck.")],
  ["thief_shout", tr("Shout “Stop Thief!”"), tr("Off: the first hand takes a Thief.")],
  ["muncher_pairs", tr("Muncher pairs"), tr("Two Munchers of one number can be slapped.")],
  ["all_slip_slappers_pay", tr("Every slip slapper pays"), tr("Off: only the first hand pays.")],
  ["slap_back_in", tr("Slap back in"), tr("A player who is out can win a pile and play on.")],
  ["penalty", tr("Penalty card under the pile"), tr("Off: it goes on top, face up."), "bottom", "top"],
];
const NUMBERS = [
  ["minutes", tr("Minutes"), tr("A timed game: most cards wins. Empty for no limit."), "any"],
  ["cards", tr("Cards in the deck"), tr("For a deck that has lost some. Empty for a full deck."), 1],
  ["grace_s", tr("Seconds of grace"), tr("A hand this soon after the next card is forgiven."), "any"],
];

export const ruleName = (rule) => [...SWITCHES, ...NUMBERS, ...HANDICAPS].find(([name]) => name === rule)?.[1] ?? rule;

/** `notes` say, by rule, when one that cannot take effect now will. With `players`, their handicaps are here too. */
export function houseRules(rules, { notes = {}, players = null, advice = null, tool = null }) {
  const set = (rule, value) => act("set_rule", { rule, value });
  const small = (rule, hint) => (notes[rule] ? h("mark", notes[rule]) : hint);
  return sheet({ title: tr("House rules"), wide: true, tool },
    advice && h("p.advice.hint", advice),
    h(".rules",
      SWITCHES.map(([rule, words, hint, on = "true", off = "false"]) => toggle(words, small(rule, hint), rules[rule] === on, (value) => set(rule, value ? on : off))),
      NUMBERS.map(([rule, words, hint, step]) =>
        h("label.switch", { key: rule },
          h("span.words", h("b", words), h("small", small(rule, hint))),
          h("input", {
            type: "number", min: 0, step, value: rules[rule],
            async onchange({ target }) {
              if (!(await set(rule, target.value))) target.value = rules[rule];
            },
          })))),
    players && [h("h3", tr("Handicaps")), handicapsTable(players, rules, notes)]);
}
