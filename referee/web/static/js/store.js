// The page's link to the referee. The referee holds everything that matters, so a reload loses nothing.

import { paint } from "./picture.js";
import { tr } from "./words.js";

const RECONNECT_MS = 1000;
const TOAST_MS = 7000;
const POLL_MS = 100;

/** What only this page knows: the step of set-up, the open sheet, a drag in progress. */
export const ui = { step: "camera", sheet: null, toast: null, drag: null, connected: false, busy: null, cancel: null, finish: null, reviewing: null, flipper: null, notNow: false, codePutAway: false };

let state = null;
let draw = (_state) => {};
let toastTimer = 0;
let presses = 0;
let post = (action, fields, stamp) => send(`do/${action}?stamp=${stamp}`, JSON.stringify(fields));

export function connect(drawPage) {
  draw = drawPage;
  draw(state);
  const socket = new WebSocket(`ws://${location.host}${location.pathname}live`);
  // Each picture is asked for once the last is drawn, so a slow or hidden page costs the referee nothing.
  const askForPicture = () => requestAnimationFrame(() => socket.readyState === WebSocket.OPEN && socket.send("picture"));
  socket.onopen = askForPicture;
  socket.onmessage = ({ data }) => {
    if (typeof data !== "string") return paint(data).finally(askForPicture);
    const next = JSON.parse(data);
    if (next.screen !== state?.screen || !next.films?.open !== !state?.films?.open) ui.sheet = null;
    if (state?.screen === "review" && next.screen === "setup") ui.step = "camera";
    state = next;
    change({ connected: true });
  };
  socket.onclose = async () => {
    change({ connected: false });
    do await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    while (!(await isOurReferee().catch(() => false)));
    connect(drawPage);
  };
}

/** For a second screen, which has a link of its own. `postTap` is as `act`. Returns what to call with each new state. */
export function connectThrough(drawPage, postTap) {
  [draw, post] = [drawPage, postTap];
  return (next) => {
    if (next?.game?.id !== state?.game?.id) ui.sheet = null;
    state = next;
    draw(state);
  };
}

/** Anybody can take a stopped referee's port, and our address is a secret. So whoever answers must know it already. */
async function isOurReferee() {
  const bytes = (text) => new TextEncoder().encode(text);
  const challenge = crypto.randomUUID();
  const proof = await (await fetch(`/proof?challenge=${challenge}`)).text();
  const key = await crypto.subtle.importKey("raw", bytes(location.pathname.split("/")[1]), { name: "HMAC", hash: "SHA-256" }, false, ["verify"]);
  const signature = Uint8Array.from(proof.match(/../g), (pair) => parseInt(pair, 16));
  return crypto.subtle.verify("HMAC", key, signature, bytes(`${location.port || 80} ${challenge}`));
}

export function change(changes) {
  Object.assign(ui, changes);
  draw(state);
}

export function toast(text) {
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => change({ toast: null }), TOAST_MS);
  change({ toast: text });
}

async function send(path, body, signal) {
  try {
    if (!ui.connected) throw new Error("stopped");
    const response = await fetch(path, { method: "POST", body, signal });
    if (response.ok) change({ toast: null });
    else toast(await response.text());
    return response.ok && response;
  } catch {
    if (!signal?.aborted) toast(tr("The referee is not answering."));
    return false;
  }
}

/**
 * Asks the referee to do something. If it cannot, its reason is shown and the answer is false.
 * The stamp says which state was on show: the same tap on the same state is a repeat, and does nothing.
 */
export const act = (action, fields = {}, stamp = state.stamp) => post(action, fields, stamp);

/** The same, for a button that is meant to be pressed again and again. */
export const actEachTime = (action, fields) => act(action, fields, `${state.stamp}-${++presses}`);

async function busyWith(words, cancel, work) {
  change({ busy: words, cancel });
  const done = await work();
  change({ busy: null, cancel: null });
  return done;
}

/** The same, for something slow enough to need a word while it runs. */
export const actSlowly = (words, action, fields) => busyWith(words, null, () => act(action, fields));

/** The same, for the start of a game, which waits for the hand model unless the table gives up. */
export async function startGame(action, fields) {
  let cancelled = false;
  await busyWith(tr("Getting ready…"), () => (cancelled = true), async () => {
    while (state.downloading && !cancelled) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  });
  return !cancelled && actSlowly(tr("Getting ready…"), action, fields);
}

export function sendPhoto(file) {
  const upload = new AbortController();
  const path = `photo?name=${encodeURIComponent(file.name)}`;
  return busyWith(tr("Looking for the cards…"), () => upload.abort(), () => send(path, file, upload.signal));
}

/** Has the referee make something, which the table may give up waiting for. The answer is its JSON, or else false. */
export function ask(words, path, body) {
  const request = new AbortController();
  return busyWith(words, () => request.abort(), async () => {
    const response = await send(path, body, request.signal);
    return response && response.json();
  });
}

export const correct = (type, fields = {}) => act("correct", { correction: { type, ...fields } });
export const openSheet = (name, details = {}) => change({ sheet: { name, ...details } });
export const changeSheet = (details) => change({ sheet: { ...ui.sheet, ...details } });
export const closeSheet = () => change({ sheet: null });
