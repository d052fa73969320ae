// The strip under the picture where the table has the last word: one tap or key for each way to change a call.

import { h } from "./dom.js";
import { toolButton } from "./keys.js";
import { button, facePicture, kindButtons, playerButton, snapshot } from "./parts.js";
import { act, correct } from "./store.js";
import { tr } from "./words.js";

const QUESTIONS = { tie: tr("Who gets the pile?"), unsure: tr("Who gets the pile?"), who_shouted: tr("Who shouted?") };
const REACTION_MS = 500; // a tap this soon after the picture changed was on its way to the last one

/**
 * What the table can say about the last ruling: a tap on a player, and other answers with their keys.
 * Whoever has joined since was no part of it.
 */
export function verdictChoices({ question, ruling, players, joined = {} }) {
  if (!question && !ruling) return null;
  const target = (question ?? ruling).t;
  const overrule = (player, outcome) => correct("overrule", { target, player, outcome });
  const noSlap = { key: "N", words: tr("No slap"), run: () => correct("remove", { target, kind: "slap" }) };
  const present = players.filter(({ name }) => !(joined[name] >= target));
  if (question) {
    const pick = (player) => (question.kind === "who_shouted" ? correct("name_shouter", { target, player }) : overrule(player, "takes"));
    const [first] = question.hands;
    const slip = question.kind === "unsure" && first && { key: "S", words: tr("Slip slap by {first}", { first }), run: () => overrule(first, "slip") };
    return { target, text: null, players: present, prompt: QUESTIONS[question.kind], urgent: true, pick, others: slip ? [slip, noSlap] : [noSlap] };
  }
  const about = { target, text: ruling.text, players: present.filter(({ name }) => name !== ruling.player) };
  if (!ruling.on_slap) {
    return { ...about, prompt: tr("Wrong? The pile goes to"), pick: (player) => act("give_pile", { player, ruling: target }), others: [] };
  }
  const slipped = ["slip_slap", "forgiven"].includes(ruling.call);
  const opposite = { key: "S", words: slipped ? tr("It was good") : tr("Slip slap"), run: () => overrule(ruling.player, slipped ? "takes" : "slip") };
  return {
    ...about,
    prompt: slipped ? tr("Wrong? It was") : tr("Wrong? It goes to"),
    pick: (player) => overrule(player, slipped ? "slip" : "takes"),
    others: ruling.player ? [opposite, noSlap] : [noSlap],
  };
}

/** It names the call that it is about, once the banner no longer does. */
export function verdictStrip(game) {
  const choices = verdictChoices(game);
  if (!choices) return null;
  const inBanner = !game.paused && game.calls?.some(({ text }) => text === choices.text);
  return h(".verdict", { key: choices.target, class: choices.urgent && "urgent", role: "group", "aria-label": tr("Overrule") },
    snapshot(game, choices.target),
    !inBanner && choices.text && h("small.about", choices.text),
    h("b", choices.prompt),
    choices.players.map((player) => playerButton(player, () => choices.pick(player.name), { key: game.players.indexOf(player) + 1 })),
    choices.others.map(toolButton));
}

export function countsStrip({ wants_counts: wanted }) {
  return wanted && h(".verdict.urgent", { key: "counts", role: "group" },
    h("b", tr("Count your cards, and set each number with − and +.")), button(tr("These counts are right"), () => act("confirm_counts"), "go"));
}

let asked = { label: null, before: null, at: 0 };

/** Asks about the newest face that nobody has told the referee about. */
export function newFace({ untold }, tool) {
  const face = untold.at(-1);
  if (face?.label !== asked.label) asked = { label: face?.label, before: asked.label, at: performance.now() };
  if (!face) return null;
  const meant = () => (performance.now() - asked.at < REACTION_MS && untold.some(({ label }) => label === asked.before) ? asked.before : face.label);
  return h("section.new-face", { "aria-label": tr("A new card") },
    h(".face-editor", facePicture(face), h(".words", h("b", tr("New card! What is it?")),
      untold.length > 1 && button(untold.length === 2 ? tr("Both new ones are foods") : tr("All {count} new ones are foods", { count: untold.length }), () => act("mark_foods", { faces: untold.map(({ label }) => label) }), "quiet"), tool)),
    h(".kinds", kindButtons((kind) => act("mark_face", { face: meant(), kind }))));
}
