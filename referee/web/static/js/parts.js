// Small pieces that several screens share.

import { h } from "./dom.js";
import { closeSheet, ui } from "./store.js";
import { takeTyped } from "./typing.js";
import { tr } from "./words.js";

export const art = (name) => h("img.art", { src: `/static/art/${name}.svg`, alt: "", draggable: "false" });

/** `button("Play", start, "go big")`. */
export const button = (content, onclick, classes = "", more = {}) => h("button", { type: "button", class: ["toy", classes], onclick, ...more }, content);

export const keyCap = (key) => h("kbd", { "aria-hidden": true }, key === "Space" ? tr("Space") : key);


export const colourOf = (players, name) => players.find((player) => player.name === name)?.colour;

/** `chosen` is for a row of which one stays pressed. */
export function playerButton(player, onclick, { key = null, chosen = null } = {}) {
  return button([key && keyCap(key), h("span.name", player.name)], onclick, "player", { key: player.name, vars: { colour: player.colour }, "aria-pressed": chosen });
}

export function toggle(label, hint, on, set) {
  return h("button.switch", { type: "button", role: "switch", "aria-checked": on, onclick: () => set(!on), key: label },
    h("span.words", h("b", label), h("small", hint)), h("span.knob"));
}

export const toastLine = () => ui.toast && h(".toast", { role: "alert" }, ui.toast);

/** A panel over the screen. Its button or a tap outside takes what was typed, and closes it. Escape only closes it. */
export function sheet({ title, close = closeSheet, closeWords = tr("Done"), wide = false, tool = null }, ...content) {
  function oncancel(event) {
    event.preventDefault();
    document.activeElement?.blur(); // a number's box reports its change on losing the focus
    close();
  }
  const done = async () => (await takeTyped()) && close();
  return h("dialog.sheet", {
    key: title,
    class: wide && "wide",
    "aria-label": title,
    mount: (dialog) => dialog.showModal(),
    oncancel,
    onclick: (event) => void (event.target === event.currentTarget && done()),
  }, h(".sheet-body", h("header", h("h2", title), tool, button(closeWords, done, "", { autofocus: true })), toastLine(), content));
}

export function adviceList(camera) {
  return camera.advice.map(({ title, text }) => h("p.advice", { key: title }, h("b", title), " ", text));
}

const KINDS = [["thief", tr("Thief")], ["muncher-1", tr("Muncher 1")], ["muncher-2", tr("Muncher 2")], ["muncher-3", tr("Muncher 3")], ["food", tr("Food")]];

/** What the table can say a face is. */
export function kindButtons(mark) {
  return KINDS.map(([kind, words]) => {
    const [drawing, number] = kind.split("-");
    return button([art(drawing), number && h("i", { "aria-hidden": true }, number), h("span", words)], () => mark(kind), "kind", { key: kind });
  });
}

export function facePicture(face) {
  return face?.picture ? h("img.face", { src: face.picture, alt: "" }) : h("span.face.blank", "?");
}

export function faceButton(face, onclick) {
  return button([facePicture(face), h("span.name", face.name)], onclick, `card ${face.kind}`, { key: face.number ?? face.label });
}

/** How many cards a player holds. A count that is in doubt has "about" above it. */
function cardCount(cards, about) {
  return h("b", { key: cards }, about && h("small", tr("about"), " "), cards);
}

/** A player's count between − and +. `step` is given -1 or 1. */
export function countStepper({ name, cards, about }, step) {
  const stepper = (by, sign, words) => h("button.step-count", { "aria-label": words, disabled: cards + by < 0, onclick: () => step(by) }, sign);
  return h(".count", stepper(-1, "−", tr("{name} has one card fewer", { name })), cardCount(cards, about), stepper(1, "+", tr("{name} has one card more", { name })));
}

/** The pile as the camera saw it at the event of time `t`, if that picture is still there. */
export function snapshot({ snapshots = [] }, t) {
  const src = snapshots.find((each) => each.t === t)?.picture;
  return src && h("img.snapshot", { src, alt: tr("The pile as I saw it then") });
}
