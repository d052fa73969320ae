// Something to show of a game: its report, and its highlights with the clips to choose from.

import { h } from "./dom.js";
import { button, sheet, toggle } from "./parts.js";
import { ask, changeSheet, openSheet, ui } from "./store.js";
import { tr } from "./words.js";

export async function makeReport() {
  const report = await ask(tr("Making the report…"), "report");
  if (report) openSheet("report", { ...report, made: Date.now() });
}

export const makeHighlights = () => makeFrom([]);

/** From the clips at these times, or with none from the usual ones. */
async function makeFrom(times) {
  const highlights = await ask(tr("Making the highlights…"), `highlights?${times.map((t) => `clip=${t}`).join("&")}`);
  if (highlights) openSheet("highlights", { ...highlights, shown: highlights.chosen, made: Date.now() });
}

export function reportSheet() {
  if (ui.sheet?.name === "highlights") return highlightsSheet(ui.sheet);
  if (ui.sheet?.name !== "report") return null;
  const { day, made } = ui.sheet;
  return sheet({ title: tr("Report"), wide: true, tool: saveLink("report.html", `slamwich-${day}.html`, tr("Save the report")) },
    h("iframe.report", { src: `report.html?${made}`, title: tr("Report") }));
}

const saveLink = (href, download, words) => h("a.toy.go", { href, download }, words);

function highlightsSheet({ day, made, clips, chosen, shown, warnings }) {
  const choose = (t, on) => changeSheet({ chosen: on ? [...chosen, t] : chosen.filter((other) => other !== t) });
  const changed = chosen.length !== shown.length || chosen.some((t) => !shown.includes(t));
  const tool = changed
    ? button(tr("Make it again"), () => makeFrom(chosen), "sun", { disabled: chosen.length === 0 })
    : saveLink("highlights.mp4", `slamwich-${day}.mp4`, tr("Save the video"));
  return sheet({ title: tr("Highlights"), wide: true, tool },
    h(".highlights",
      h("video.made", { src: `highlights.mp4?${made}`, controls: true, autoplay: true, playsinline: true }),
      h("ul.clips", { "aria-label": tr("Clips") }, clips.map(({ t, clock, text, colour, best_of: names, by_table: byTable }) => {
        const notes = [clock, names.length > 0 && tr("Best play: {names}", { names: names.join(", ") }), byTable && tr("The table's decision")];
        return h("li", { key: t, vars: { colour } }, toggle(text, notes.filter(Boolean).join(" · "), chosen.includes(t), (on) => choose(t, on)));
      }))),
    warnings.map((warning) => h("small", warning)));
}
