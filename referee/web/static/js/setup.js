// Set-up: three steps, and the sheets that open over them.

import { h } from "./dom.js";
import { familyDataSheet } from "./family-data.js";
import { handicapsSheet } from "./handicaps.js";
import { historySheet, openHistory } from "./history.js";
import { houseRules } from "./house-rules.js";
import { art } from "./parts.js";
import { cameraStep, rigsSheet } from "./setup-camera.js";
import { deckStep } from "./setup-deck.js";
import { filmSheet, filmStep } from "./setup-film.js";
import { microphoneSheet, playersStep } from "./setup-players.js";
import { act, change, startGame, ui } from "./store.js";
import { voicesSheet } from "./setup-voices.js";
import { warmUpStep } from "./warm-up.js";
import { language, languages, tr } from "./words.js";

const STEPS = { camera: [tr("Camera"), cameraStep], players: [tr("Players"), playersStep], deck: [tr("Cards"), deckStep] };

export function masthead(...content) {
  return h("header.masthead", art("referee"), h("span.brand", tr("Slamwich "), h("span", tr("referee"))), content);
}

export function setupScreen(state) {
  if (state.setup.warm_up) return [masthead(), h("main.setup", { key: "warm-up" }, warmUpStep(state))];
  const start = (deck, folder = null) => startGame("start", { deck, folder });
  const steps = state.films.open ? { ...STEPS, camera: [tr("Video"), filmStep] } : STEPS;
  return [
    masthead(h("nav", Object.entries(steps).map(([step, [words]], index) =>
      h("button.step", { key: step, "aria-current": step === ui.step ? "step" : null, onclick: () => change({ step }) }, h("i", index + 1), words)),
      h("button.link", { onclick: openHistory }, tr("Past games")),
      languages.filter(({ code }) => code !== language).map(({ code, name }) =>
        h("button.language", { key: code, lang: code, onclick: () => act("choose_language", { code }) }, name)))),
    h("main.setup", { key: ui.step }, steps[ui.step][1](state, start)),
  ];
}

export function setupSheet(state) {
  const { setup, unfinished, films } = state;
  switch (ui.sheet?.name) {
    case "rigs": return rigsSheet();
    case "family_data": return familyDataSheet(ui.sheet);
    case "film": return filmSheet(films);
    case "rules": return houseRules(setup.rules, { advice: unfinished.length > 0 && tr("These count from the next new game. A resumed game keeps its own rules.") });
    case "handicaps": return handicapsSheet(setup, ui.sheet.opened);
    case "history": return historySheet(ui.sheet, state.limits);
    case "voices": return voicesSheet(state);
    case "microphone": return microphoneSheet(setup.microphone);
  }
}
