// The games and reviews that were not finished. One that a crash or a closed lid cut short is offered unasked.

import { h } from "./dom.js";
import { dateText } from "./formats.js";
import { button, sheet } from "./parts.js";
import { act, change, startGame, ui } from "./store.js";
import { tr } from "./words.js";

async function resume(key = null) {
  if (await startGame("resume", { key })) change({ sheet: null, notNow: true, codePutAway: false });
}

export function resumeSheet({ unfinished }) {
  if (!unfinished?.length || !(ui.sheet?.name === "resume" || (!ui.notNow && !unfinished[0].put_aside))) return null;
  const row = ({ key, players, review, phone, changed_at: changedAt }, index) =>
    h("li", { key },
      h("span.words", h("b", players.join(", ")), h("small", dateText(changedAt * 1000), phone && ` · ${tr("with a phone")}`)),
      button(review ? tr("Resume the review") : tr("Resume the game"), () => resume(key), index ? "" : "go"),
      button(tr("Give it up"), () => act("give_up", { key }), "quiet"));
  return sheet({ title: tr("A game was not finished"), close: () => change({ notNow: true, sheet: null }), closeWords: tr("Not now"), wide: true },
    h("p", tr("Every card and call is saved, so leave the cards where they are.")),
    h("ul.saved", unfinished.map(row)));
}
