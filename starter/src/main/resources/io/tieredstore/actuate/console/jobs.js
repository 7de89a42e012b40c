import { access, get, perform, post, writeButton } from './api.js';
import { bar } from './chart.js';
import { ask, badge, card, code, el, empty, field, fill, form, input, muted, select, table } from './dom.js';
import { count, millis, period, time, words } from './format.js';
import { latest } from './history.js';

const TONES = { PROPOSED: 'warn', QUEUED: 'info', RUNNING: 'info', CANCELLING: 'warn', DONE: 'good', CANCELLED: 'plain', FAILED: 'bad' };
const OPEN = ['PROPOSED', 'QUEUED', 'RUNNING'];
const HINTS = { period: '202701', databases: 'east,west', type: 'BIGINT' };

const describePlan = (plan) => [
  el('p', plan.summary),
  plan.needsApproval && el('p.notice.warn', 'This could lose data, so it runs only once it is approved.'),
  el('pre', plan.steps.join('\n')),
  muted(`About ${count(plan.rows)} rows.`),
];

async function planThenStart(task) {
  const plan = await post('plan', task);
  if (await ask('Dry run', describePlan(plan), plan.needsApproval ? 'Propose' : 'Start')) {
    const job = await post('start', task);
    return `Job ${job.id} is ${words(job.state)}.`;
  }
  return null;
}

async function approve(job) {
  return await ask(`Plan of job ${job.id}`, describePlan(job.plan), 'Approve')
    && `Job ${(await post('approve', { id: job.id })).id} is approved.`;
}

async function cancel(job) {
  const proposed = job.state === 'PROPOSED';
  return await ask(`Job ${job.id}`, [el('p', job.plan.summary), !proposed && muted('The tables that it has finished stay as they are.')],
    proposed ? 'Reject' : 'Stop it') && `Job ${job.id} is ${words((await post('cancel', { id: job.id })).state)}.`;
}

async function throttle(job) {
  const pace = input('rowsPerSecond', { value: job.rowsPerSecond });
  return await ask(`Pace of job ${job.id}`, field('Rows a second', pace), 'Set')
    && `Job ${job.id} takes ${count((await post('throttle', { id: job.id, rowsPerSecond: pace.value })).rowsPerSecond)} rows a second.`;
}

// Its heading is filled apart from its progress, so that the buttons stay while the figures move.
function jobView() {
  const [heading, progress] = [el('div.row'), el('div.contents')];
  return Object.assign(el('article.job', heading, progress), {
    update(job) {
      const [proposed, running] = [job.state === 'PROPOSED', job.state === 'RUNNING'];
      heading.job = job;
      fill(heading, badge(TONES[job.state], proposed ? 'needs approval' : words(job.state)), muted(`#${job.id}`), el('b', job.plan.summary),
        !(proposed && access.writable)
          && el('button', { onclick: () => ask(`Plan of job ${job.id}`, describePlan(heading.job.plan)) }, 'Plan'),
        access.writable && [
          proposed && writeButton('button.primary', 'Review', () => approve(heading.job)),
          running && writeButton('button', 'Pace', () => throttle(heading.job)),
          OPEN.includes(job.state) && writeButton('button.danger', proposed ? 'Reject' : 'Stop', () => cancel(heading.job))]);
      fill(progress, running && bar([['info', Math.min(job.rowsDone, job.plan.rows)]], job.plan.rows),
        el('p.muted', running ? `${count(job.rowsDone)} of about ${count(job.plan.rows)} rows, at up to ${count(job.rowsPerSecond)} a second`
          : time(job.updated), running && job.secondsLeft != null && ` · ${millis(1000 * job.secondsLeft)} left`,
        job.message && ` · ${job.message}`));
    },
  });
}

function newJob(kinds, entities) {
  const databases = [...new Set(latest().pools.map((pool) => pool.database))];
  const kind = select('kind', Object.keys(kinds));
  const fields = el('div.contents');
  const control = ({ name, required }) => (name === 'entity' ? select(name, entities) : name === 'to' ? select(name, databases)
    : input(name, { required, placeholder: HINTS[name] ?? '' }));
  kind.onchange = () => fields.replaceChildren(...kinds[kind.value].map((parameter) =>
    field(parameter.required ? parameter.name : `${parameter.name} (optional)`, control(parameter))));
  kind.onchange();
  return form((task) => perform(() => planThenStart(task)), field('kind', kind), fields,
    field('rows a second', input('rowsPerSecond', { placeholder: '10000' })), writeButton('button.primary', 'Dry run'));
}

function droppedTables(dropped) {
  return table(dropped, {
    Entity: (entry) => code(entry.entity),
    Period: (entry) => period(entry.period),
    Tables: (entry) => (entry.tables.length === 1 ? code(entry.tables[0]) : `all ${count(entry.tables.length)}`),
    Reason: (entry) => entry.reason,
    'Kept until': (entry) => time(entry.purgedAfter),
    '': (entry) => el('div.row', el('span', { hidden: true }, entry.id),
      writeButton('button', 'Restore', () => planThenStart({ kind: 'restore-dropped', id: entry.id }))),
  }, 'No table is waiting to be purged.');
}

export function jobs(page) {
  const [creator, list, dropped, audit] = ['div', 'div.stack', 'div', 'div'].map((spec) => el(spec));
  const none = empty('There has been no job.');
  let views = new Map();
  page.append(...(access.writable ? [card('New job', null, creator)] : []),
    card('Jobs', null, list), card('Dropped tables', null, dropped), card('Audit trail', null, audit));

  async function load() {
    if (access.writable && !creator.firstChild) {
      const [kinds, families] = await Promise.all([get('job-kinds'), get('shards')]);
      creator.replaceChildren(newJob(kinds, families.map((family) => family.name)));
    }
    const [all, entries, trail] = await Promise.all([get('jobs'), get('dropped'), get('audit')]);
    views = new Map(all.map((job) => [job.id, views.get(job.id) ?? jobView()]));
    all.forEach((job) => views.get(job.id).update(job));
    const wanted = all.length ? [...views.values()] : [none];
    if (wanted.some((view, i) => view !== list.children[i])) {
      list.replaceChildren(...wanted);
    }
    fill(dropped, droppedTables(entries));
    fill(audit, table(trail, { When: (entry) => time(entry.at), Who: (entry) => entry.actor, What: (entry) => entry.action },
      'Nothing has been done yet.'));
  }
  return { load };
}
