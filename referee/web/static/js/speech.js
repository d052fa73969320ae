// When the referee has no voice of its own, the browser's says the calls.

import { language } from "./words.js";

const RATE = 1.2;

let said = [];
let asked;

/** Never one that speaks through a server, which would be sent the children's names. */
const localVoice = () => window.speechSynthesis?.getVoices().find(({ localService, lang }) => localService && lang.split(/[-_]/)[0] === language.split("_")[0]);

export const browserSpeaks = (state) => Boolean(state?.voice_problem && localVoice());

function say(text) {
  const voice = localVoice();
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang, rate: RATE }));
}

export function sayNow(text) {
  speechSynthesis.cancel();
  say(text);
}

/** A call is cut off as it leaves the screen. One that is on show when the page opens is old, and is not said. */
export function followCalls(state, isFirstState) {
  const calls = state.game?.calls ?? [];
  const keys = calls.map(({ t, call, player }) => `${t} ${call} ${player}`);
  if (!isFirstState && browserSpeaks(state)) {
    if (said.some((key) => !keys.includes(key))) speechSynthesis.cancel();
    calls.filter((_, index) => !said.includes(keys[index])).forEach(({ speech }) => say(speech));
  }
  said = keys;
  const warmUp = state.setup?.warm_up;
  if (warmUp && warmUp.ask !== asked && !isFirstState && browserSpeaks(state)) sayNow(warmUp.speech);
  asked = warmUp?.ask;
}

localVoice(); // a browser starts listing its voices when it is first asked
