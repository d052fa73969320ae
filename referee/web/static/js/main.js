// Draws whichever screen the referee is on.

import { stayAwake } from "./awake.js";
import { chime, unlockSound } from "./chime.js";
import { devicesSheet } from "./devices.js";
import { h, patch } from "./dom.js";
import { gameSheet } from "./game-sheets.js";
import { gameKey, gameScreen, showsResults } from "./game.js";
import { keyName } from "./keys.js";
import { art, button, toastLine } from "./parts.js";
import { reportSheet } from "./report.js";
import { resumeSheet } from "./resume.js";
import { reviewSheet } from "./review-sheets.js";
import { followReview, reviewKey, reviewScreen } from "./review.js";
import { setupScreen, setupSheet } from "./setup.js";
import { actEachTime, connect, ui } from "./store.js";
import { teachScreen, teachSheet } from "./teach.js";
import { undo } from "./undo.js";
import { browserSpeaks, followCalls } from "./speech.js";
import { language, tr } from "./words.js";

const SCREENS = { setup: [setupScreen, setupSheet], teach: [teachScreen, teachSheet], game: [gameScreen, gameSheet], review: [reviewScreen, reviewSheet] };

const STOPPED = tr("The referee has stopped. Start it again, and this page comes back.");

const RELOAD_MS = 600;

let shown = null;
let reloadTimer = 0;

function draw(state) {
  if (state?.language && state.language !== language) return reloadSoon();
  clearTimeout(reloadTimer);
  reloadTimer = 0;
  const [screen, sheet] = SCREENS[state?.screen] ?? [];
  const stopped = state && !ui.connected;
  // Results stay readable after the referee has stopped.
  const lingers = stopped && state.game && showsResults(state.game);
  const waiting = stopped ? !lingers && STOPPED : ui.busy ?? (!screen && tr("Getting ready…"));
  const notes = lingers ? [STOPPED] : [...(state?.notes ?? []), state?.game?.deck_warning].filter((note) => note && !(note === state.voice_problem && browserSpeaks(state)));
  const listening = !stopped && state?.microphone_open;
  const open = !waiting && (resumeSheet(state) || devicesSheet(state) || reportSheet() || sheet(state));
  patch(document.getElementById("app"),
    screen?.(state),
    (notes.length > 0 || listening) && h(".notes", listening && microphoneNote(state), notes.map((note) => h("p", { key: note }, note))),
    open || toastLine(),
    waiting && h(".waiting", { role: "status" }, art("referee"), h("p", waiting), !stopped && notes.map((note) => h("small", note)),
      !stopped && state?.review?.rendered_t > 0 && h("progress", { max: state.review.seconds, value: state.review.rendered_t }),
      !stopped && ui.cancel && button(tr("Cancel"), ui.cancel)));
  stayAwake(ui.connected && Boolean(state.teach || (state.game && !showsResults(state.game))));
  if (shown && state.game && !state.mute) {
    if (state.game.id !== shown.game?.id) chime("whistle");
    else if (state.game.winners.length && !shown.game.winners.length) chime("fanfare");
  }
  if (state) followCalls(state, !shown);
  shown = state;
  followReview(state?.review);
}

function microphoneNote({ setup }) {
  return h("p.listening", tr("The microphone is on."), setup && button(tr("Switch it off"), () => actEachTime("test_microphone", { on: false }), "quiet"));
}

/** The first state may be from just before this page told the referee its language. */
function reloadSoon() {
  reloadTimer ||= setTimeout(() => location.reload(), RELOAD_MS);
}

addEventListener("click", unlockSound, { capture: true });
// The first click of a double click changes the page, so the second would land on whatever has moved under it.
addEventListener("click", (event) => {
  if (event.detail < 2 || /** @type {Element} */ (event.target).closest("input, .step-count, .step-frame, .video-pane .tools")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
addEventListener("keydown", (event) => {
  if ((event.repeat && !shown?.review) || event.altKey || !ui.connected || ui.busy || /** @type {Element} */ (event.target).matches?.("input:not([type=range])")) return;
  if (keyName(event) === "Z") return void (event.repeat || undo((shown.game ?? shown.teach ?? shown.review)?.undo));
  if (event.ctrlKey || event.metaKey || document.querySelector("dialog")) return;
  if (shown.game) gameKey(shown, event);
  else if (shown.review) reviewKey(shown, event);
});
connect(draw);
