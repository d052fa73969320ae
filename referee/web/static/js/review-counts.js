// Everybody's cards at the place in the video that is on show.

import { change } from "./store.js";

const AFTER_S = 0.001; // a wait that ends with a row has ended by then

export const counts = { key: null, t: 0, players: [] };

let fetching = false;

/** Fetches those that follow `row` of the timeline, unless they are here already. */
export async function followCounts({ id, revision }, row) {
  const t = row ? Math.round((row.t + (row.type === "count" ? 0 : AFTER_S)) * 1000) / 1000 : 0;
  const key = `${id} ${revision} ${t}`;
  if (fetching || key === counts.key) return;
  fetching = true;
  const players = await fetch(`review/counts?t=${t}`).then((response) => (response.ok ? response.json() : []), () => []);
  fetching = false;
  Object.assign(counts, { key, t, players });
  change({});
}
