const [WIDTH, HEIGHT] = [380, 150];
const [LEFT, RIGHT, TOP, BOTTOM] = [34, WIDTH - 8, 10, HEIGHT - 22];

function svg(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children.flat());
  return element;
}

/** Draws temperatures, each a {time, value}, between two times. */
export function lineChart(points, from, to, description) {
  const values = points.map(({ value }) => value);
  const low = 2 * Math.floor(Math.min(...values) / 2);
  const high = 2 * Math.floor(Math.max(...values) / 2) + 2;
  const x = (time) => LEFT + (RIGHT - LEFT) * Math.min(1, (time - from) / (to - from));
  const y = (value) => BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low);
  const line = points.map(({ time, value }) => `${x(time)},${y(value)}`).join(' ');
  const last = points.at(-1);

  return svg('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': description },
    [low, (low + high) / 2, high].flatMap((value) => [
      svg('line', { x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) }),
      svg('text', { x: LEFT - 6, y: y(value) + 4, 'text-anchor': 'end' }, `${value}°`)]),
    [[from, 'start'], [(from + to) / 2, 'middle'], [to, 'end']].map(([time, anchor]) =>
      svg('text', { x: x(time), y: HEIGHT - 4, 'text-anchor': anchor },
        time === to ? 'now' : `${Math.round((to - time) / 3_600_000)} h ago`)),
    svg('polygon', { points: `${x(points[0].time)},${BOTTOM} ${line} ${x(last.time)},${BOTTOM}` }),
    svg('polyline', { points: line }),
    svg('circle', { cx: x(last.time), cy: y(last.value), r: 3.5 }));
}
