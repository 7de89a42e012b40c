import { get, perform, post, writeButton } from './api.js';
import { bar } from './chart.js';
import { ask, badge, card, code, el, field, fill, form, input, muted, select, table } from './dom.js';
import { bytes, count, words } from './format.js';

const MODES = { NORMAL: 'good', CACHES_OFF: 'warn', READ_ONLY: 'warn', OFF: 'bad' };

async function degrade(entity, present) {
  const mode = select('mode', Object.keys(MODES));
  mode.value = present;
  if (await ask(`Mode of ${entity}`, [field('Mode', mode), muted('It holds on every instance within a second, and outlasts restarts.')], 'Set')) {
    await post('degrade', { entity, mode: mode.value });
    return `The mode of ${entity} is now “${words(mode.value)}”.`;
  }
  return null;
}

async function reshard(request) {
  if (await ask('Reshard', el('p', `The future periods of ${request.entity} get ${request.shards} shards. No row moves.`), 'Reshard')) {
    await post('reshard', request);
    return `New periods of ${request.entity} get ${request.shards} shards.`;
  }
  return null;
}

async function resize(request) {
  await post('resize-local-cache', request);
  return request.size ? `The limit is ${request.size} on every instance.` : 'The limit is that of the properties again.';
}

/** A form whose answer is shown under it. */
function query(view, describe, ...fields) {
  const answer = el('div.stack');
  return [form((request) => perform(async () => fill(answer, describe(await get(view, request)))), fields), answer];
}

const day = (offset) => new Date(Date.now() + offset * 86_400_000).toISOString().slice(0, 10);

export function manage(page) {
  const [modes, cache] = [el('div'), el('div.stack')];
  const entity = select('entity', []);
  page.append(el('div.columns',
    el('div.stack',
      card('Entities', null, modes),
      card('Local cache', null, cache,
        form((request) => perform(() => resize(request)),
          field('New limit, or none to reset it', input('size', { placeholder: '256MB' })), writeButton('button', 'Resize')))),
    el('div.stack',
      card('Capacity planner', null, query('capacity',
        (plan) => el('p.notice.info', `${count(plan.shards)} shards, with about ${count(plan.rowsPerTable)} rows in each table.`),
        field('Rows a year', input('rowsPerYear', { required: true })), field('Period', select('period', ['month', 'day', 'year', 'none'])),
        field('Years, without periods', input('years', { value: 5 })), el('button', 'Plan'))),
      card('Reshard future periods', null, form((request) => perform(() => reshard(request)),
        field('Entity', entity), field('Shards', input('shards', { required: true })), writeButton('button', 'Reshard'))))),
  card('Missing SQL', null, query('missing-sql',
    (scripts) => {
      const needed = Object.entries(scripts).filter(([, sql]) => sql);
      return needed.length ? needed.map(([database, sql]) => [el('b', database), el('pre', sql)]) : muted('Nothing is missing.');
    },
    field('From', input('from', { required: true, value: day(0) })), field('To', input('to', { required: true, value: day(90) })),
    el('button', 'Show'))));

  async function load() {
    const [byEntity, size] = await Promise.all([get('modes'), get('local-cache')]);
    if (entity.length === 0) {
      entity.replaceChildren(...Object.keys(byEntity).map((name) => el('option', name)));
    }
    fill(modes, table(Object.entries(byEntity), {
      Entity: ([name]) => code(name),
      Mode: ([, mode]) => badge(MODES[mode], words(mode)),
      '': ([name, mode]) => el('div.row', writeButton('button', 'Change', () => degrade(name, mode))),
    }, 'There is none.'));
    fill(cache, bar([['local', size.used]], size.limit),
      muted(`This instance uses ${bytes(size.used)} of ${bytes(size.limit)}.`,
        size.allowed < size.limit && ` Its heap has room for only ${bytes(size.allowed)} now.`));
  }
  return { load };
}
