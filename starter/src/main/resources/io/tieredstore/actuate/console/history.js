// The last two minutes of the instance's activity. The browser keeps them, so the server need not.
import { get } from './api.js';
import { WINDOW_MILLIS } from './chart.js';

let samples = [];

export const latest = () => samples.at(-1);

export async function sample() {
  const activity = await get('activity');
  activity.at = Date.parse(activity.time);
  // Another instance, or this one after a restart, has other counts.
  samples = [...samples, activity].filter((kept) =>
    kept.instance === activity.instance && activity.at - kept.at <= WINDOW_MILLIS);
}

/** One point for each two samples in a row. */
export function points(values) {
  return samples.slice(1).map((after, i) => [samples[i], after])
    .filter(([before, after]) => after.at > before.at)
    .map(([before, after]) => ({ from: before.at, to: after.at, values: values(after, before, (after.at - before.at) / 1000) }));
}
