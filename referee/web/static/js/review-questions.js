// What the referee doubted, one short question at a time.

import { h } from "./dom.js";
import { toolButton } from "./keys.js";
import { button, faceButton, keyCap, playerButton } from "./parts.js";
import { play, playback, seek } from "./playback.js";
import { act, change, correct, openSheet, ui } from "./store.js";
import { tr } from "./words.js";

const SLOW = 0.3;
const REACTION_S = 0.6; // where a missed slap is put, after its card, unless the video was stopped on it
const TITLES = {
  face: tr("Which card is this?"),
  flipper: tr("Who flipped this card?"),
  first: tr("Who was first?"),
  shouter: tr("Who shouted Stop Thief?"),
  missed_card: tr("Did a card land here?"),
  missed_slap: tr("Did somebody slap before the pile was taken?"),
};

const HINTS = {
  missed_card: tr("If one did, stop the video where it lands, and tap its face."),
  missed_slap: tr("If so, stop the video at the first touch, and tap whose hand it was."),
};

function watch({ from, to, row }) {
  ui.finish = null;
  play({ from, to, speed: to - from > 2 ? 1 : SLOW, rest: row.still });
}

/** A question about a slap's hands opens its photo finish. */
export function showQuestion(asking) {
  const finish = asking.kind === "first" && asking.row.finish;
  if (asking.kind !== "face" && !finish) return watch(asking);
  seek(asking.row.still);
  ui.finish = finish ? { url: finish.url, open: true } : null;
}

/** Whose card it is: as the referee saw it, unless the table has tapped another name. */
const flipperOf = ({ key, kind, row, due }) => (ui.flipper?.key === key ? ui.flipper.name : kind === "face" ? row.player : due);

/** A tap on a player, a tap on a face if the question takes one, and other answers with their keys. */
export function questionChoices({ asking, faces }) {
  const { key, kind, row, from, to } = asking;
  const target = row.t;
  const remove = (words) => ({ key: "N", words, run: () => correct("remove", { target, kind: row.type }) });
  const skip = (words) => ({ key: "K", words, run: () => act("skip", { question: key }) });
  const unsure = skip(tr("I cannot tell"));
  const choose = (name) => change({ flipper: { key, name } });
  const stoppedAt = !playback.run && from < playback.t && playback.t < Math.min(target, to) ? playback.t : null;
  switch (kind) {
    case "face":
      return { pick: choose, face: (card) => correct("fix_card", { target, card, player: ui.flipper?.key === key ? ui.flipper.name : null }), others: [remove(tr("There was no card")), unsure] };
    case "flipper": {
      const event = { ...row, face: faces.find(({ label }) => label === row.card) };
      return { pick: (player) => correct("fix_card", { target, player }), others: [{ words: tr("It is another card"), run: () => openSheet("change", { event }) }, remove(tr("There was no card")), unsure] };
    }
    case "first": {
      const hand = row.player ?? row.order[0];
      const slip = row.call === "unsure" && hand && { key: "S", words: tr("Slip slap by {hand}", { hand }), run: () => correct("overrule", { target, player: hand, outcome: "slip" }) };
      return { pick: (player) => correct("fix_slap", { target, player }), others: [slip, remove(tr("No slap")), unsure].filter(Boolean) };
    }
    case "shouter":
      return { pick: (player) => correct("name_shouter", { target, player }), others: [remove(tr("No slap")), unsure] };
    case "missed_card":
      return { pick: choose, face: (card) => act("found_card", { question: key, card, player: flipperOf(asking), t: stoppedAt ?? 0 }), others: [remove(tr("Nothing was missed")), unsure] };
    case "missed_slap": {
      const t = Math.round((stoppedAt ?? Math.min(from + REACTION_S, (from + target) / 2)) * 1000) / 1000;
      return { pick: (player) => correct("add_slap", { target: t, player }), others: [skip(tr("Nobody slapped")), remove(tr("The pile was not taken"))] };
    }
  }
}

export function questionPanel(review) {
  const { asking, players, faces, questions } = review;
  if (!asking) return null;
  const { pick, face, others } = questionChoices(review);
  const chosen = face ? flipperOf(asking) : null;
  const guessFirst = (a, b) => Number(b.label === asking.row.card) - Number(a.label === asking.row.card);
  return h("section.question", { key: asking.key, "aria-label": tr("A question"), "data-question": asking.key },
    h("header", h("h2", TITLES[asking.kind]), h("small", tr("Questions left: {questions}", { questions })), button([keyCap("Q"), tr("Watch")], () => watch(asking))),
    HINTS[asking.kind] && h("small", HINTS[asking.kind]),
    h(".row", face && h("b", tr("Flipped by")), players.map((player, index) => playerButton(player, () => pick(player.name), { key: index + 1, chosen: face ? player.name === chosen : null }))),
    face && h(".cards", faces.filter(({ label }) => label !== "unknown").sort(guessFirst).map((each) => faceButton(each, () => face(each.label)))),
    h(".row", face && button(tr("Another card"), () => face("unknown")), others.map(toolButton)));
}
