import { byId, el } from './dom.js';

const TIERS = { local: 'Caffeine', shared: 'Redis', mysql: 'MySQL', hbase: 'HBase' };
const REQUESTS_KEPT = 12;

/** Reads a Server-Timing header, whose entries look like: local;desc="post.require";dur=0.012 */
export function parseReads(header) {
  return [...(header ?? '').matchAll(/(\w+);desc="(\w+)\.(\w+)";dur=([\d.]+)/g)]
    .map(([, tier, entity, method, millis]) => ({ tier, entity, method, millis: Number(millis) }));
}

export function duration(millis) {
  return millis < 1 ? `${Math.round(millis * 1000)} µs` : `${millis.toFixed(millis < 100 ? 1 : 0)} ms`;
}

export function tierBadge(tier) {
  return el(`span.tier.${tier}`, TIERS[tier] ?? tier);
}

export function logReads(purpose, reads) {
  if (reads.length === 0) {
    return;
  }
  const log = byId('reads');
  log.prepend(el('li', el('h3', purpose), reads.map((read) => el('p.read',
    tierBadge(read.tier),
    Object.assign(el('code', el('strong', read.entity), `.${read.method}`), { title: read.method }),
    el('span.time', duration(read.millis))))));
  log.children[REQUESTS_KEPT]?.remove();
  log.scrollTop = 0;
}
