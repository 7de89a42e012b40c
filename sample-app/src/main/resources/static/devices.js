import { request } from './api.js';
import { lineChart } from './chart.js';
import { action, attempt, byId } from './dom.js';

const DAY = 86_400_000;

/** Charts the last day of one device's stream. */
export async function showDevices(names) {
  const choice = byId('device');
  let points = [];

  async function draw() {
    const device = choice.value;
    const { body } = await request(
      'GET', `devices/${device}/messages?type=temperature&from=${Date.now() - DAY}`, { purpose: `A day of ${device}` });
    if (device !== choice.value) {
      return;
    }
    points = body.split('\n').filter(Boolean).map((line) => JSON.parse(line))
      .map(({ at, celsius }) => ({ time: new Date(at).getTime(), value: celsius }))
      .filter(({ time, value }) => Number.isFinite(time) && Number.isFinite(value));
    const summary = points.length
      ? `${points.length} simulated readings in 24 hours, the last ${points.at(-1).value}°C`
      : 'No readings in the last 24 hours';
    byId('chart-summary').textContent = summary;
    byId('chart').replaceChildren(...(points.length ? [lineChart(points, Date.now() - DAY, Date.now(), summary)] : []));
  }

  choice.replaceChildren(...names.map((name) => new Option(name)));
  choice.onchange = () => attempt(draw);
  byId('send-reading').onclick = action(async () => {
    const celsius = Number(((points.at(-1)?.value ?? 10) + Math.random() * 4 - 2).toFixed(1));
    const body = { device: choice.value, at: Date.now(), type: 'temperature', celsius };
    await request('POST', 'devices/messages', { body, type: 'application/x-ndjson' });
    await draw();
  });
  await draw();
}
