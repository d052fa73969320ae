// What the referee learns as it plays: its record at this table, and its guesses at the Thief and the Munchers.

import { h } from "./dom.js";
import { button, facePicture, kindButtons, sheet } from "./parts.js";
import { act, openSheet } from "./store.js";
import { tr } from "./words.js";

const KINDS = { hands: tr("First hands"), fines: tr("Slip slaps"), patterns: tr("Patterns"), munchers: tr("Munchers"), turns: tr("Turns") };
const QUESTIONS = { card: tr("Reading a card"), slap: tr("Seeing a slap"), first: tr("Whose hand was first") };

const number = (value) => value.toLocaleString(document.documentElement.lang, { maximumFractionDigits: 2 });

/** Turns are checked at every card, so they would drown the calls. */
export function recordLine({ track_record: records }) {
  const calls = records.filter(({ kind }) => kind !== "turns");
  const right = calls.reduce((sum, each) => sum + each.right, 0);
  const total = calls.reduce((sum, each) => sum + each.wrong, right);
  const humble = records.some((each) => each.humble);
  const words = humble ? tr("Right {right} of {total}. Being careful.", { right, total })
    : total ? tr("Right {right} of {total} tonight", { right, total }) : tr("No calls checked yet");
  return button(words, () => openSheet("record"), humble ? "record sun" : "record", { key: "record" });
}

export function recordSheet({ track_record: records, learnt: { labels, calibrations, players } }) {
  const row = (title, about, figure) => h("li", { key: title }, h("span.words", h("b", title), about && h("small", about)), figure && h("span.size", figure));
  const knowsAny = labels > 0 || players.length > 0;
  return sheet({ title: tr("My record at this table") },
    h("p", tr("I check my calls by who takes the pile, who pays, and what you correct.")),
    h("ul.saved", { key: "record" }, records.map(({ kind, right, wrong, humble }) =>
      row(KINDS[kind], humble && tr("I leave these to you until we agree again."), right + wrong ? tr("{right} of {total}", { right, total: right + wrong }) : "–"))),
    h("h3", tr("What this table has taught me")),
    h("ul.saved", { key: "learnt" },
      calibrations.map(({ question, offset, temperature }) =>
        row(QUESTIONS[question], tr("I weigh this differently here: offset {offset}, temperature {temperature}.", { offset: number(offset), temperature: number(temperature) }))),
      players.length > 0 && row(tr("Arms that I know"), players.join(", ")),
      labels > 0 && row(tr("Checked cards and slaps"), !calibrations.length && tr("So far they give me no reason to change."), number(labels))),
    knowsAny ? h(".row", button(tr("Forget this table"), () => act("forget_table"), "danger")) : h("p", tr("Nothing yet. I learn when a game ends.")));
}

/** Asks about the face that the table has most lately treated as a Thief or a Muncher. */
export function faceQuestion({ face_guesses: guesses, untold }) {
  const guess = guesses.findLast(({ face }) => untold.some(({ label }) => label === face));
  if (!guess) return null;
  const mark = (kind) => act("mark_face", { face: guess.face, kind });
  return h("section.new-face", { key: guess.face, "aria-label": guess.question },
    h(".face-editor", facePicture(untold.find(({ label }) => label === guess.face)),
      h(".words", h("b", guess.question), guess.presumed && h("small", tr("I play it so until you say."))),
      button(tr("Yes"), () => mark(guess.label), "go")),
    h(".kinds", kindButtons(mark)));
}
