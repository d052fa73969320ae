// Set-up for a filmed game: choosing it, and what stands in place of aiming the camera.

import { h } from "./dom.js";
import { button, sheet } from "./parts.js";
import { picture } from "./picture.js";
import { lastTimeButton } from "./setup-camera.js";
import { act, actEachTime, actSlowly, ask, change, toast, ui } from "./store.js";
import { typeBox } from "./typing.js";
import { tr } from "./words.js";

const SPEEDS = [[null, tr("As the file says")], [4, tr("4 times slower")], [8, tr("8 times slower")]];

const review = (files) => actSlowly(tr("Opening the video…"), "review", { files });

/** Cameras number the parts of a game. A GoPro puts the part first: GX020123 follows GX010123, and GP010123 GOPR0123. */
const filmingOrder = ({ name }) => name.replace(/\.[^.]*$/, "").replace(/^GOPR(\d{4})$/i, "GP00$1").replace(/^G[HXP](\d\d)(\d{4})$/i, "G $2 $1");

async function copyAndReview({ target }) {
  const chosen = [...target.files].sort((a, b) => filmingOrder(a).localeCompare(filmingOrder(b), undefined, { numeric: true }));
  const files = [];
  for (const file of chosen) {
    const copy = await ask(tr("Copying the video…"), `video?name=${encodeURIComponent(file.name)}`, file);
    if (!copy) break;
    files.push(copy.file);
  }
  target.value = "";
  if (!files.length || (files.length === chosen.length && (await review(files)))) return;
  const reason = ui.toast;
  await actEachTime("drop_copies");
  if (reason) toast(reason);
}

export function filmSheet({ stored }) {
  return sheet({ title: tr("Review a filmed game"), closeWords: tr("Back") },
    h("label.toy.go.big.chooser", tr("Choose the video"), h("input", { type: "file", multiple: true, accept: "video/*,.mkv,.ts,.mts,.mjpeg", onchange: copyAndReview })),
    h("p", tr("If the camera split the game, choose all its files. I keep a copy on this computer for its review, until you delete it under “What I keep”. To do without a copy, type where the file is.")),
    typeBox({ label: tr("Where a video or its log is"), placeholder: tr("Where a video or its log is"), verb: tr("Open"), maxlength: 2000 }, (file) => review([file])),
    stored.length > 0 && h("ul.saved", stored.map(({ log, name }) =>
      h("li", { key: log }, h("span.words", h("b", name)), button(tr("Open"), () => review([log]), "", { "aria-label": tr("Open {name}", { name }) })))));
}

export function filmStep({ camera, setup, films }, start) {
  return [
    picture(camera),
    h(".panel",
      h("h1", tr("Review a filmed game")),
      h("ul.names", films.open.names.map((name, index) =>
        h("li", h("span.name", name), index > 0 && h("button", { type: "button", "aria-label": tr("Move {name} earlier", { name }), onclick: () => act("move_video_up", { index }) }, "←")))),
      setup.ready && lastTimeButton(tr("Set up as last time"), setup, start),
      h("b", tr("Is it in slow motion?")),
      h(".choices", { role: "group", "aria-label": tr("Slow motion") },
        SPEEDS.map(([speed, words]) => button(words, () => act("set_speed", { speed }), "choice", { key: words, "aria-pressed": speed === films.open.speed }))),
      button(tr("Play a live game instead"), () => actSlowly(tr("Getting ready…"), "close_film"), "quiet"),
      button(tr("Next"), () => change({ step: "players" }), "go big next")),
  ];
}
