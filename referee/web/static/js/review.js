// A filmed game: the video, its timeline, the referee's questions, and the keys that work them.

import { h } from "./dom.js";
import { photoFinish, stepFinish } from "./finish.js";
import { EVENT_WORDS, canChange } from "./game-sheets.js";
import { keyName, takeKey, toolButton, toolFor } from "./keys.js";
import { button, colourOf, facePicture, keyCap } from "./parts.js";
import { clockText, pause, play, playback, screen, seek, step } from "./playback.js";
import { counts, followCounts } from "./review-counts.js";
import { questionChoices, questionPanel, showQuestion } from "./review-questions.js";
import { makeHighlights, makeReport } from "./report.js";
import { renderGame, saveMoment } from "./review-sheets.js";
import { seatTags } from "./seats.js";
import { change, correct, openSheet, ui } from "./store.js";
import { undoButton } from "./undo.js";
import { newFace, verdictChoices, verdictStrip } from "./verdict.js";
import { tr } from "./words.js";

const ROWS_AROUND = 40; // a long game has thousands
const KEEP_PLACE_MS = 2000;
const SLOW = 0.25;

let timeline = { id: null, revision: null, rows: [] };
let loading = false;
let picked = null; // the row that was jumped to, since several can share a time
let askedKey = null;
let placeTimer = 0;
let keptT = 0;

const keyOf = (row) => `${row.type} ${row.type === "call" ? row.call : row.type === "count" ? row.player : ""} ${row.t}`;

/** A new face takes the question's place. */
const isOnQuestion = ({ asking, untold }) => asking && !untold.length && asking.from <= playback.t && playback.t <= asking.to;

/** Does what a new state calls for, once it has been drawn. */
export function followReview(review) {
  if (!review) return void (timeline.id && ((timeline = { id: null, revision: null, rows: [] }), (playback.run = null)));
  if (review.id !== timeline.id) {
    timeline = { id: review.id, revision: null, rows: [] };
    [askedKey, picked, keptT, playback.zoom] = [null, null, review.place_t, null];
    seek(review.place_t);
  }
  if (review.revision !== timeline.revision && !loading && ui.connected) load(review);
  const key = review.asking?.key ?? null;
  // A question that turns up while the table is watching something else waits its turn.
  if (key && key !== askedKey && (askedKey || !(playback.run || picked))) showQuestion(review.asking);
  askedKey = key;
  if (ui.connected) followCounts(review, timeline.rows[currentIndex()]);
  if (playback.t !== keptT && !placeTimer) placeTimer = setTimeout(keepPlace, KEEP_PLACE_MS);
}

function keepPlace() {
  placeTimer = 0;
  if (timeline.id && ui.connected) fetch("do/keep_place", { method: "POST", body: JSON.stringify({ t: (keptT = playback.t) }) }).catch(() => {});
}

async function load({ id, revision }) {
  loading = true;
  const rows = await fetch("review/timeline").then((response) => (response.ok ? response.json() : null), () => null);
  loading = false;
  if (!rows || id !== timeline.id) return;
  timeline = { id, revision, rows };
  change({});
}

function currentIndex() {
  const { rows } = timeline;
  const index = picked?.still === playback.t ? rows.findIndex((row) => keyOf(row) === keyOf(picked)) : -1;
  return index >= 0 ? index : rows.findLastIndex((row) => row.t <= playback.t);
}

function goTo(row) {
  if (!row) return;
  picked = row;
  seek(row.still);
  change({});
}

function jump(by, wanted) {
  const { rows } = timeline;
  const index = currentIndex();
  const passed = rows[index] && playback.t > rows[index].still;
  goTo(by > 0 ? rows.slice(index + 1).find(wanted) : rows.slice(0, Math.max(0, index + Number(passed))).findLast(wanted));
}

/** The call on the row at the playhead, in the shape that a live game gives its last one. */
function verdictOf({ players }) {
  const row = timeline.rows[currentIndex()];
  const ruling = row?.type === "slap" && !playback.run && { t: row.t, call: row.call, player: row.called ?? null, on_slap: true, text: row.text };
  return { players, ruling, question: null };
}

/** That of the slap at the playhead, whether or not it is open. */
const finishAt = () => !playback.run && timeline.rows.findLast((row) => row.type === "slap" && row.t === playback.t)?.finish;
const showsFinish = () => ui.finish?.open && ui.finish.url === finishAt()?.url;

function toggleFinish() {
  const row = timeline.rows[currentIndex()];
  if (!row?.finish) return;
  ui.finish = { url: row.finish.url, open: !showsFinish() };
  goTo(row);
}

function controls(review) {
  const stepFrame = showsFinish() ? stepFinish : step;
  const toggle = (speed) => (playback.run?.speed === speed ? pause() : play({ from: playback.t < review.seconds - 0.2 ? playback.t : 0, to: review.seconds, speed }));
  return [
    { key: "ArrowUp", cap: "↑", words: tr("Last call"), run: () => jump(-1, (row) => row.call) },
    { key: "ArrowLeft", cap: "←", words: tr("Frame back"), run: () => stepFrame(-1) },
    { key: "Space", words: playback.run?.speed === 1 ? tr("Pause") : tr("Play"), run: () => toggle(1) },
    { key: "M", words: tr("Slowly"), run: () => toggle(SLOW) },
    { key: "ArrowRight", cap: "→", words: tr("Frame on"), run: () => stepFrame(1) },
    { key: "ArrowDown", cap: "↓", words: tr("Next call"), run: () => jump(1, (row) => row.call) },
  ];
}

function tools(review) {
  const unjudged = review.judged_t !== null && playback.t > review.judged_t;
  const add = (name) => (pause(), openSheet(name, { t: Math.round(playback.t * 1000) / 1000 }));
  return [
    { key: "C", words: tr("Missed card"), run: () => add("add_card"), disabled: unjudged },
    { key: "H", words: tr("Missed slap"), run: () => add("add_slap"), disabled: unjudged },
    { key: "T", words: tr("Missed take"), run: () => add("add_take"), disabled: unjudged },
    { words: tr("Counts"), run: () => (pause(), openSheet("counts")), disabled: unjudged },
    { words: tr("Report"), run: makeReport },
    { words: tr("Highlights"), run: makeHighlights },
    { words: tr("Whole video"), run: renderGame, disabled: review.judged_t !== null },
    { words: tr("Learnt cards"), run: () => openSheet("faces") },
    { words: tr("Close"), run: () => openSheet("close") },
  ];
}

export function reviewKey({ review }, event) {
  const key = keyName(event);
  if (event.repeat && !key.startsWith("ARROW")) return;
  const { asking } = review;
  const choices = isOnQuestion(review) ? questionChoices(review) : verdictChoices(verdictOf(review));
  const player = /^\d$/.test(key) && review.players[key - 1];
  const run = player && choices ? () => choices.pick(player.name)
    : event.shiftKey && ["ARROWUP", "ARROWDOWN"].includes(key) ? () => jump(key === "ARROWUP" ? -1 : 1, () => true)
    : key === "F" ? toggleFinish
    : key === "Q" && asking ? () => showQuestion(asking)
    : toolFor(key, [...controls(review), ...tools(review), ...(choices?.others ?? [])]);
  takeKey(event, run);
}

export function reviewScreen({ review, camera }) {
  return h("main.review", { key: review.id },
    h(".video-pane",
      h(".table", screen(camera.aspect, seatTags(review.players, camera)), showsFinish() && photoFinish(finishAt(), review.players, review.rules.head_start, toggleFinish)),
      h(".seek-bar",
        h("time", { role: "timer" }, clockText(playback.shownT, 3)),
        h("input", { type: "range", min: 0, max: review.seconds, step: "any", value: playback.t, "aria-label": tr("Place in the video"), oninput: ({ target }) => seek(Number(target.value)) }),
        h("time", clockText(review.seconds))),
      h(".tools", controls(review).map(toolButton))),
    h(".last-word", !isOnQuestion(review) && verdictStrip(verdictOf(review)), undoButton(review.undo, review.effect)),
    h("aside", progress(review), newFace(review, button(tr("Show all the cards"), () => openSheet("faces"), "quiet")) || questionPanel(review), list(review)),
    h("footer.tools", tools(review).map(toolButton),
      h("ul.names", { "aria-label": tr("Counts") }, counts.players.map(({ name, colour, cards }) => h("li", { key: name, vars: { colour } }, h("span.name", `${name}: ${cards}`))))));
}

function progress({ judged_t: judgedT, seconds, asking, log }) {
  if (judgedT === null) return !asking && h("p.advice.good", { role: "status" }, h("b", tr("I have no more questions.")), " ", h("small", tr("Everything is saved in {log}", { log })));
  return h("label.advice.hint", h("b", tr("I have judged {done} of {whole}.", { done: clockText(judgedT), whole: clockText(seconds) })), h("progress", { max: seconds, value: judgedT }));
}

function list(review) {
  const index = currentIndex();
  const first = Math.max(0, index - ROWS_AROUND);
  const rows = timeline.rows.slice(first, index + ROWS_AROUND + 1);
  const more = (words, row) => row && h("li", { key: words }, button(words, () => goTo(row), "quiet"));
  return h("ol.timeline", { "aria-label": tr("Cards and calls") },
    more(tr("Earlier"), timeline.rows[first - 1]),
    rows.map((row, number) => {
      const face = row.type === "card" && (review.faces.find(({ label }) => label === row.card) ?? { name: row.card });
      const current = first + number === index;
      return h("li", { key: keyOf(row), class: row.call && "called", "aria-current": current ? "time" : null, vars: { colour: colourOf(review.players, row.called ?? row.player) } },
        h("button.event", { type: "button", onclick: () => goTo(row) },
          h("time", clockText(row.t)), face && facePicture(face),
          h("span.words", h("b", row.text ?? (face ? face.name : EVENT_WORDS[row.type])), !row.text && h("small", row.player)),
          row.confirmed ? h("i", { title: tr("You have confirmed this.") }, "✓") : row.doubted && h("mark", { title: tr("I am not sure of this.") }, "?")),
        current && h(".row", { mount: (node) => queueMicrotask(() => reveal(node.parentNode)) }, !playback.run && rowTools(row, face)));
    }),
    more(tr("Later"), timeline.rows[index + ROWS_AROUND + 1]));
}

/** Scrolls the list alone, and never the page. */
function reveal(item) {
  item?.parentNode?.scrollTo({ top: item.offsetTop - (item.parentNode.clientHeight - item.offsetHeight) / 2 });
}

function rowTools(row, face) {
  return [
    canChange(row) && button(tr("Change"), () => openSheet("change", { event: { ...row, face } })),
    row.finish && button([keyCap("F"), tr("Photo finish")], toggleFinish),
    !["call", "count"].includes(row.type) && button(row.type === "gap" ? tr("Nothing was missed") : tr("Remove"), () => correct("remove", { target: row.t, kind: row.type })),
    (row.call || row.type === "slap") && button(tr("Save this moment"), () => saveMoment(row.t)),
  ];
}
