// What the referee has stored about the family, with sizes, and the buttons that delete it.

import { h } from "./dom.js";
import { button, sheet } from "./parts.js";
import { actEachTime, changeSheet, openSheet, toast, ui } from "./store.js";
import { tr } from "./words.js";

const KINDS = { video: tr("Videos"), game: tr("Games"), voice: tr("Voices"), cards: tr("Learnt cards"), table: tr("Tables"), settings: tr("Set-up") };
const ALL = "all";

export async function openFamilyData() {
  try {
    openSheet("family_data", await (await fetch("family-data")).json());
  } catch {
    toast(tr("The referee is not answering."));
  }
}

function size(items) {
  const bytes = items.reduce((sum, item) => sum + item.bytes, 0);
  const [unit, per] = bytes >= 1e9 ? ["gigabyte", 1e9] : bytes >= 1e6 ? ["megabyte", 1e6] : ["kilobyte", 1e3];
  return new Intl.NumberFormat(document.documentElement.lang, { style: "unit", unit, maximumFractionDigits: 1 }).format(Math.max(bytes / per, 0.1));
}

/** It takes a second tap, on another button. */
function deleting(key, words, label) {
  const ask = (asking) => changeSheet({ asking });
  if (ui.sheet.asking !== key) return button(words, () => ask(key), "", { "aria-label": label });
  const confirm = async () => (await actEachTime("delete_family_data", { key: key === ALL ? null : key }), openFamilyData());
  return [button(tr("Delete for good"), confirm, "danger", { key: "yes" }), button(tr("Keep"), () => ask(null), "", { key: "no" })];
}

export function familyDataSheet({ folder, items }) {
  const row = (item) => h("li", { key: item.key },
    h("span.words", h("b", item.name), h("small", item.about)), h("span.size", size([item])),
    deleting(item.key, tr("Delete"), tr("Delete {name}", { name: item.name })));
  return sheet({ title: tr("What I keep") },
    h("p.words", items.length ? tr("{size} in all, on this computer only.", { size: size(items) }) : tr("I keep nothing about you."), h("small", folder)),
    Object.entries(KINDS).map(([kind, title]) => {
      const own = items.filter((item) => item.kind === kind);
      return own.length > 0 && [h("h3", { key: kind }, title), h("ul.saved", { key: kind }, own.map(row))];
    }),
    items.length > 0 && h(".row", deleting(ALL, tr("Delete everything"))));
}
