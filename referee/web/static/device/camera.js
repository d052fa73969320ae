// The phone as the camera: it films, posts what it has, and shows what the laptop makes of its aim.

import { wantsTap } from "../js/awake.js";
import { h } from "../js/dom.js";
import { adviceList, art, button } from "../js/parts.js";
import { followLanguage, tr } from "../js/words.js";
import { Capture } from "./capture.js";
import { Encoding } from "./encoding.js";
import { ask, pause, Refusal } from "./link.js";
import { KIND, Outbox } from "./parcel.js";

const BREAK_MS = 1000; // by the wall clock, since the page's own may stand still while the phone sleeps
const IDLE_MS = 500, RETRY_MS = 200, DRAW_MS = 250;
const LOST_MS = 2000, RIVAL_MS = 30_000;
const GIVE_UP_MS = 60_000; // the laptop has stopped, so the camera is switched off until it answers again

/** Ends only with a `Refusal`. */
export async function beCamera(draw, first) {
  let told = first, answeredAt = performance.now(), filmedAt = 0, oustedAt = -Infinity;
  const silence = () => performance.now() - answeredAt;
  const filming = () => Date.now() - filmedAt < BREAK_MS;
  const outbox = new Outbox(() => encoding.backOff());
  const encoding = new Encoding(outbox);
  const capture = new Capture((frame, taken) => {
    if (!filming()) {
      outbox.restart();
      encoding.close();
    }
    filmedAt = Date.now();
    encoding.encode(frame, taken, capture.fps);
  }, (rate, taken, bytes) => told.listening && filming() && outbox.put(KIND.sound, rate, taken, bytes));

  function refresh() {
    if (silence() > GIVE_UP_MS) capture.close();
    else capture.keepOpen(told.microphone);
    followLanguage(told.language);
    draw(page(capture, told, { lost: silence() > LOST_MS, filming: filming(), failed: encoding.failed }));
  }

  const timer = setInterval(refresh, DRAW_MS);
  refresh();
  try {
    for (;;) {
      await outbox.filled(IDLE_MS);
      const { body, delivered } = outbox.pack();
      try {
        told = await (await ask("/feed", body)).json();
        answeredAt = performance.now();
        encoding.wantsKey ||= told.wants_key;
        delivered();
      } catch (error) {
        // What ousts this run may be a stale parcel of our own. If it happens again, it is another tab.
        if (error.status === 409 && performance.now() - oustedAt > RIVAL_MS) [oustedAt, filmedAt] = [performance.now(), 0];
        else if (error instanceof Refusal && error.status !== 400) throw error;
        if (!filmedAt) outbox.restart();
        await pause(RETRY_MS);
      }
    }
  } finally {
    clearInterval(timer);
    capture.close();
    encoding.close();
  }
}

// The video lives in a shadow tree, where redrawing leaves it alone.
function page(capture, told, link) {
  return h("main.filming",
    h(".viewfinder", { mount: (frame) => frame.attachShadow({ mode: "open" }).append(capture.video) }),
    h(".panel",
      h("h1", tr("Aim the camera")),
      h(".column", { role: "status" }, status(capture, told, link)),
      capture.listening && h("small", tr("The microphone is on.")),
      wantsTap() && button(tr("Keep the screen on"), () => {}, "sun"),
      h("figure", art("rig-phone"), h("figcaption",
        h("b", tr("Prop it up")),
        tr("Stack two cereal boxes or a tall pot at the edge of the table. Lay a chopping board on top, with a tin on its back end. Put the phone on it, screen up, with its camera over the edge, about 60 cm above the pile."))),
      h("small", tr("Leave this page open, and plug the phone in for a long game. The picture goes only to your laptop."))));
}

function status(capture, told, { lost, filming, failed }) {
  const line = (kind, title, text) => h("p.advice", { key: title, class: kind }, h("b", title), " ", text);
  if (lost) return line("", tr("Looking for the laptop…"), tr("Check the Wi-Fi, and that the referee is running. I go on by myself when it is back."));
  if (failed) return line("", tr("No picture."), tr("This browser cannot send video. Use Safari on iOS 16.4 or later, or Chrome."));
  if (capture.fault === "NotAllowedError") {
    return [line("", tr("No picture."), tr("Allow the camera in this site's settings, beside the address.")), button(tr("Try again"), () => location.reload(), "go")];
  }
  if (capture.fault) return line("", tr("No picture."), tr("The camera will not open. Close other apps that use it."));
  if (!filming || !told.advice) return line("hint", tr("Waking the camera…"), tr("If the phone asks, tap “Allow”."));
  if (told.advice.length) return adviceList(told);
  if (told.checked) return line("good", tr("That looks great!"), tr("The cards are large and sharp enough."));
  return line("hint", tr("The laptop has the picture."), told.playing ? tr("I check the cards once the first is on the pile.") : tr("Lay a card where the pile will be, and aim the camera at it."));
}
