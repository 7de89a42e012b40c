import { get } from './api.js';
import { card, el, empty, fill, muted, select } from './dom.js';
import { count, period, sum } from './format.js';

const PERIODS_SHOWN = 120;
const NUMBERED_UP_TO = 32;
const APART_UP_TO = 128;
const COLOURS = 8;
// The map of a large store is large, and seldom changes.
const RELOAD_MILLIS = 15_000;

const shardOf = (family, table) => parseInt(table.table.slice(family.name.length + 1), 10);

function periodRow(family, { period: number, tables }, colour) {
  const now = new Date().toISOString().replaceAll('-', '').startsWith(number);
  return [
    el(now ? 'span.now' : 'span.muted', period(number)),
    el(tables.length > APART_UP_TO ? 'div.shards.many' : 'div.shards', tables.map((table) =>
      el(`span.${colour(table.database)}`, { title: `${table.table} on ${table.database}` },
        tables.length <= NUMBERED_UP_TO && shardOf(family, table)))),
    el('span.muted.number', `${count(tables.length)} ${tables.length === 1 ? 'shard' : 'shards'}`),
  ];
}

function describe(family, colour) {
  const tables = family.periods.flatMap((each) => each.tables);
  const databases = [...new Set(tables.map((table) => table.database))].sort();
  const shown = family.periods.slice(-PERIODS_SHOWN).reverse();
  return card(family.name,
    databases.map((database) => el(`span.key.${colour(database)}`,
      `${database}: ${count(sum(tables, (table) => (table.database === database ? 1 : 0)))}`)),
    shown.length ? el('div.map', shown.map((each) => periodRow(family, each, colour))) : empty('It has no tables in MySQL.'),
    family.periods.length > shown.length && muted(`These are the latest of ${count(family.periods.length)} periods.`),
    shown[0]?.period > 0 && shown[0].tables.length !== family.shards && muted(`New periods get ${family.shards} shards.`));
}

export function shards(page) {
  const chosen = select('entity', []);
  const maps = el('div.stack');
  let families = [];
  let loadedAt = 0;
  page.append(el('label.row', 'Entity', chosen), maps);
  chosen.onchange = draw;

  function draw() {
    const databases = [...new Set(families.flatMap((family) =>
      family.periods.flatMap((each) => each.tables.map((table) => table.database))))].sort();
    const colour = (database) => `db${databases.indexOf(database) % COLOURS}`;
    fill(maps, families.length === 0 && empty('There is no entity with tables.'),
      families.filter((family) => family.of === chosen.value).map((family) => describe(family, colour)));
  }

  async function load() {
    if (Date.now() - loadedAt > RELOAD_MILLIS) {
      families = await get('shards');
      loadedAt = Date.now();
      // Those with the most periods have the most to show.
      const entities = families.filter((family) => family.name === family.of).sort((a, b) => b.periods.length - a.periods.length);
      if (chosen.length === 0) {
        chosen.append(...entities.map((entity) => el('option', entity.name)));
      }
      draw();
    }
  }
  return { load };
}
