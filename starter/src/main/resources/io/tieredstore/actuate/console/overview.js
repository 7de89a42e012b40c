import { areaChart, bar } from './chart.js';
import { badge, card, code, el, fill, select, table, tile } from './dom.js';
import { bytes, compact, count, percent, sum } from './format.js';
import { latest, points } from './history.js';

const TIERS = { local: 'Local', shared: 'Shared', mysql: 'MySQL' };
const NAMES = Object.keys(TIERS);
const ALL = 'All entities';
const total = (values) => sum(values, (value) => value);
const ofTiers = (reads) => NAMES.map((tier) => sum(reads, (entity) => entity[tier]));

function rates(entity) {
  const counts = (activity) => ofTiers(activity.reads.filter((reads) => entity === ALL || reads.entity === entity));
  return points((after, before, seconds) => counts(after).map((now, tier) => (now - counts(before)[tier]) / seconds));
}

function tiles(perSecond) {
  const recent = perSecond.slice(-5);
  const means = NAMES.map((name, tier) => sum(recent, (point) => point.values[tier]) / Math.max(1, recent.length));
  return [
    tile('Keys read a second', recent.length ? compact(total(means)) : '–'),
    NAMES.map((tier, i) => tile(el(`span.key.${tier}`, TIERS[tier]), percent(means[i], total(means)))),
  ];
}

function entities(reads) {
  const share = (tier) => (row) => percent(row[tier], total(ofTiers([row])));
  return table(reads, {
    'Entity or index': (row) => code(row.entity),
    'By tier': (row) => bar(NAMES.map((tier) => [tier, row[tier]]), total(ofTiers([row]))),
    '#Keys read': (row) => count(total(ofTiers([row]))),
    '#Local': share('local'),
    '#Shared': share('shared'),
    '#MySQL': share('mysql'),
    '#Heap': (row) => bytes(row.localBytes),
    '#Caches': (row) => (row.proven == null ? badge('plain', 'off') : row.proven ? badge('good', 'proven') : badge('warn', 'unproven')),
  }, 'There is no entity with tables.');
}

function pools(all) {
  return table(all.filter((pool) => pool.pool === 'work' || pool.active > 0 && pool.pool !== 'control' || pool.waiting > 0), {
    Pool: (pool) => code(`${pool.database} / ${pool.pool}`),
    '': (pool) => bar([['info', pool.active]], pool.max),
    '#In use': (pool) => `${pool.active} of ${pool.max}`,
    '#Waiting': (pool) => (pool.waiting > 0 ? badge('warn', count(pool.waiting)) : '0'),
  });
}

export function overview(page) {
  const chosen = select('entity', [ALL, ...latest().reads.map((reads) => reads.entity)]);
  const [figures, shares, volume, rest] = ['div.tiles', 'div', 'div', 'div.stack'].map((spec) => el(spec));
  page.append(figures, el('div.columns',
    card('Share of reads by tier', chosen, shares),
    card('Keys read a second', NAMES.map((tier) => el(`span.key.${tier}`, TIERS[tier])), volume)), rest);
  chosen.ariaLabel = 'Entity';
  chosen.onchange = show;

  function show() {
    const perSecond = rates(chosen.value);
    const inPercent = perSecond.map((point) =>
      ({ ...point, values: point.values.map((value) => 100 * value / (total(point.values) || 1)) }));
    fill(figures, tiles(perSecond));
    fill(shares, areaChart({ title: 'Share of reads by tier', points: inPercent, classes: NAMES, label: (v) => `${v}%`, least: 100 }));
    fill(volume, areaChart({ title: 'Keys read a second', points: perSecond, classes: NAMES, label: compact, least: 10 }));
    fill(rest,
      card('Since this instance started', null, entities(latest().reads)),
      el('div.columns',
        card('Connections', null, pools(latest().pools)),
        card('Refused calls', null, table(latest().refusals, {
          Method: (refusal) => code(refusal.method),
          Reason: (refusal) => refusal.reason,
          '#Calls': (refusal) => count(refusal.count),
        }, 'No call has been refused.'))));
  }
  return { show };
}
