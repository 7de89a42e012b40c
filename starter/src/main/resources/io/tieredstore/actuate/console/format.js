import { el } from './dom.js';

export const count = (value) => Math.round(value).toLocaleString('en');
export const compact = (value) => value.toLocaleString('en', { notation: 'compact', maximumFractionDigits: 1 });
export const percent = (part, whole) => (whole > 0 ? `${(100 * part / whole).toFixed(1)}%` : '–');
export const words = (constant) => constant.toLowerCase().replaceAll('_', ' ');
export const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

function scaled(value, units) {
  const [size, unit] = units.findLast(([least]) => value >= least) ?? units[0];
  return `${(value / size).toLocaleString('en', { maximumFractionDigits: value < 10 * size ? 1 : 0 })} ${unit}`;
}

export const bytes = (value) => scaled(value, [[1, 'B'], [2 ** 10, 'KB'], [2 ** 20, 'MB'], [2 ** 30, 'GB']]);
export const millis = (value) => scaled(value, [[1, 'ms'], [1000, 's'], [60_000, 'min'], [3_600_000, 'h']]);
export const time = (instant) => el('time', { dateTime: instant }, `${instant.slice(0, 19).replace('T', ' ')} UTC`);

/** 202701 as 2027-01. */
export const period = (number) => (number === 0 ? 'all time' : String(number).replace(/^(\d{4})|(\d\d)/g, (part, year) => year ?? `-${part}`));
