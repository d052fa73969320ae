// Plays a filmed game. The referee decodes it and hands over one frame at a time, so any codec plays and steps exactly.

import { h } from "./dom.js";
import { drawOn } from "./picture.js";
import { change, toast, ui } from "./store.js";
import { tr } from "./words.js";

const ZOOM = 2.6;
const LEAST_FRAME_MS = 30;

/** `t` is the time of the frame on show, or of the one on its way, and `shownT` that frame's own timestamp. `run` is set while it plays. */
export const playback = { t: 0, shownT: 0, run: null, zoom: null };

let latest = null;
let requests = [];
let fetching = false;

export function seek(t) {
  Object.assign(playback, { t: Math.max(0, t), run: null });
  requests = [{ t: playback.t }];
  fetchFrames();
}

export function step(by) {
  playback.run = null;
  if (requests.length < 3) requests.push({ step: by });
  fetchFrames();
}

/** Plays until `to`, and then rests on the frame at `rest`, if that is given. */
export function play({ from = playback.t, to, speed = 1, rest = undefined }) {
  Object.assign(playback, { t: from, run: { from, to, speed, rest, since: null } });
  requests = [];
  fetchFrames();
}

export const pause = () => seek(playback.t);

function nextRequest() {
  const { run } = playback;
  if (!run) return requests.shift();
  const t = run.from + (run.since === null ? 0 : ((performance.now() - run.since) / 1000) * run.speed);
  if (t < run.to) return { t };
  playback.run = null;
  return { t: run.rest ?? run.to };
}

async function fetchFrames() {
  if (fetching) return;
  fetching = true;
  try {
    for (let request; (request = nextRequest()); ) {
      const { run } = playback;
      const paced = run && new Promise((resolve) => setTimeout(resolve, LEAST_FRAME_MS));
      await fetchFrame(request, run);
      if (run) run.since ??= performance.now();
      await paced;
    }
  } catch (error) {
    playback.run = null;
    requests = [];
    if (ui.connected && error.told) toast(error.message);
  }
  fetching = false;
}

async function fetchFrame({ t = playback.t, step: by = 0 }, run) {
  const response = await fetch(`review/frame?t=${t}&step=${by}`);
  if (!response.ok) throw Object.assign(new Error(await response.text()), { told: response.status === 400 });
  const bitmap = await createImageBitmap(await response.blob());
  latest?.close();
  latest = bitmap;
  const shownT = Number(response.headers.get("x-time"));
  const overtaken = requests.some((request) => "t" in request) || (playback.run && playback.run !== run);
  if (!overtaken && (by || run)) playback.t = by ? shownT : t;
  playback.shownT = shownT;
  document.querySelectorAll("canvas.film").forEach((canvas) => (show(canvas).dataset.t = shownT));
  change({});
}

function show(canvas) {
  drawOn(canvas, latest);
  return canvas;
}

/** The picture, which a tap magnifies. `overlays` are hidden meanwhile. */
export function screen(aspect, ...overlays) {
  const { zoom } = playback;
  function onclick({ offsetX, offsetY, target }) {
    playback.zoom = zoom ? null : { x: offsetX / target.clientWidth, y: offsetY / target.clientHeight };
    change({});
  }
  return h(".stage", { vars: { aspect } },
    h(".picture",
      h("canvas.film", { mount: show, onclick, role: "img", "aria-label": tr("The video. A tap magnifies it."), class: zoom && "zoomed", vars: { zoom: ZOOM, ...zoom } }),
      !zoom && overlays));
}

export function clockText(t, digits = 1) {
  const seconds = Number(t.toFixed(digits));
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(digits).padStart(digits + 3, "0")}`;
}
