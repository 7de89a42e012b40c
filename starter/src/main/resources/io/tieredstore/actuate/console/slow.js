import { get } from './api.js';
import { badge, card, code, el, empty, fill, muted, table } from './dom.js';
import { count, millis, time } from './format.js';

function describe(query) {
  return el('article.query',
    el('pre', query.sql),
    el('p.muted', `${count(query.count)} × ${millis(query.totalMillis / query.count)} on average, and ${millis(query.maxMillis)} at most.`
      + ` The latest was on ${query.database}, at `, time(query.last), '.'),
    query.plan.length > 0 && table(query.plan, {
      Table: (step) => code(step.table),
      Access: (step) => (step.access === 'ALL' ? badge('warn', 'full scan') : step.access),
      Key: (step) => code(step.key),
      '#Rows': (step) => count(step.rows),
      Notes: (step) => muted(step.extra),
    }));
}

export function slowQueries(page) {
  async function load() {
    const methods = await get('slow-queries');
    fill(page, methods.length === 0
      ? card('Slow queries', null, empty('No statement on this instance has taken longer than tiered.monitoring.slow-query.'))
      : methods.map((method) => card(method.method,
        [badge('warn', `${count(method.count)} slow`), badge('plain', `${millis(method.totalMillis)} in all`)],
        method.queries.map(describe))));
  }
  return { load };
}
