import { access, get } from './api.js';
import { badge, card, code, el, facts, field, fill, form, input, muted, select } from './dom.js';
import { period } from './format.js';

const HOLDINGS = {
  NOTHING: ['plain', 'nothing', 'The next read passes it by.'],
  SAME: ['good', 'same as MySQL', 'It answers the next read that reaches it.'],
  DIFFERENT: ['bad', 'differs from MySQL', 'That is normal only for a moment after a change.'],
  UNUSED: ['plain', 'not in use', 'The entity does without this tier, or it does not answer.'],
};

function tier(name, title, [tone, state, meaning]) {
  return el('div.tile', { id: `tier-${name}` }, el(`span.key.${name}`, title), el('div', badge(tone, state)), el('p', meaning));
}

function describe(found) {
  return [
    card('Where it lives', null, facts([
      ['Id', code(found.id)],
      ['Database', found.database ? code(found.database) : muted('none')],
      ['Table', found.table ? code(found.table) : muted('Its period has no tables.')],
      found.period > 0 && ['Period', period(found.period)],
    ])),
    el('div.tiles',
      tier('local', 'Local cache of this instance', HOLDINGS[found.caches.local ?? 'UNUSED']),
      tier('shared', 'Shared cache', HOLDINGS[found.caches.shared ?? 'UNUSED']),
      tier('mysql', 'MySQL', found.stored ? ['good', 'has the row', 'The caches are filled from here.'] : ['warn', 'no such row', 'A cache may hold its absence.'])),
    found.stored && card('Row', null, access.showValues
      ? facts(Object.entries(found.row).map(([column, value]) => [column, value == null ? muted('NULL') : code(value)]))
      : muted('Values are hidden. tiered.console.show-values=true shows them.')),
  ];
}

export function locate(page) {
  const entity = select('entity', []);
  const result = el('div.stack');
  async function find(query) {
    try {
      fill(result, describe(await get('locate', query)));
    } catch (error) {
      fill(result, el('p.notice.bad', error.message));
    }
  }
  page.append(card('Find an id', null, form(find,
    field('Entity', entity), field('Id', input('id', { className: 'wide', required: true })), el('button.primary', 'Find'))), result);

  async function load() {
    if (entity.length === 0) {
      const families = await get('shards');
      entity.replaceChildren(...families.filter((family) => family.name === family.of).map((family) => el('option', family.name)));
    }
  }
  return { load };
}
