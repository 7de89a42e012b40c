import { el } from './dom.js';

export const WINDOW_MILLIS = 120_000;

function svg(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

/** The least of 2, 4, 10, 20, 40… that holds the value, so that its half is round too. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 4, 10].map((step) => step * power).find((candidate) => candidate >= value);
}

/** Stacked areas. Each point is a span of time `from` … `to` with one of `values` for each of `classes`. */
export function areaChart({ title, points, classes, label, least }) {
  const end = points.at(-1)?.to ?? 0;
  // It widens as the history grows, so that it is not nearly empty at first.
  const span = Math.min(WINDOW_MILLIS, Math.max(10_000, Math.floor((end - (points[0]?.from ?? 0)) / 1000) * 1000));
  const height = (point, layers) => point.values.slice(0, layers).reduce((a, b) => a + b, 0);
  const top = roundUp(Math.max(least, ...points.map((point) => height(point, classes.length) * 0.999999)));
  const edge = (layers) => points.flatMap((point, i) => (i === 0 ? [point.from, point.to] : [point.to]).map((at) =>
    `${(100 - 100 * (end - at) / span).toFixed(2)},${(100 - 100 * height(point, layers) / top).toFixed(2)}`));
  return el('div.chart',
    el('div.axis.up', [top, top / 2, 0].map((value) => el('span', label(value)))),
    svg('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none', role: 'img', 'aria-label': title },
      ...classes.map((name, i) => svg('polygon', { class: name, points: [...edge(i + 1), ...edge(i).reverse()].join(' ') })),
      ...[25, 50, 75].map((y) => svg('line', { x1: 0, x2: 100, y1: y, y2: y }))),
    el('div.axis', el('span', `${span / 1000} s ago`), el('span', 'now')));
}

/** `parts` are pairs of a class and its amount. */
export function bar(parts, whole) {
  return el('div.bar', parts.map(([name, amount]) => {
    const part = el(`span.${name}`);
    part.style.width = `${whole > 0 ? 100 * amount / whole : 0}%`;
    return part;
  }));
}
