// Times, dates and results in words.

import { tr } from "./words.js";

export const secondsText = (ms) => (ms === null ? "–" : tr("{seconds} s", { seconds: (ms / 1000).toLocaleString(document.documentElement.lang, { minimumFractionDigits: 2, maximumFractionDigits: 2 }) }));

export const resultText = (winners) => (winners.length === 1 ? tr("{player} wins!", { player: winners[0] }) : tr("It is a draw: {names}!", { names: winners.join(", ") }));

export const dateText = (date) => new Date(date).toLocaleString([...navigator.languages.filter((tag) => tag.startsWith(document.documentElement.lang)), document.documentElement.lang], { dateStyle: "medium", timeStyle: "short" });
