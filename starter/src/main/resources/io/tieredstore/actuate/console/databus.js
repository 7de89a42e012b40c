import { access, get, post, writeButton } from './api.js';
import { areaChart } from './chart.js';
import { ask, badge, card, code, el, fill, muted, table } from './dom.js';
import { count, millis, time, words } from './format.js';
import { latest, points } from './history.js';

const worstLag = (activity) => [1000 * Math.max(0, ...activity.databus.map((server) => server.lagSeconds ?? 0))];

function servers() {
  return table(latest().databus, {
    Database: (server) => code(server.database),
    'This instance': (server) => (server.leader == null ? muted('shares a server')
      : server.leader ? badge('good', 'leader') : badge('plain', 'standby')),
    '#Lag': (server) => (server.lagSeconds == null ? '–' : millis(1000 * server.lagSeconds)),
    '#Gaps': (server) => (server.gaps > 0 ? badge('warn', count(server.gaps)) : '0'),
  }, 'The Databus is switched off.');
}

async function discard(listener, change) {
  const what = change.id == null ? 'The parked gaps' : `All parked changes of id ${change.id}`;
  if (await ask('Discard', el('p', `${what} will never reach ${listener}.`), 'Discard')) {
    const { discarded } = await post(change.id == null ? 'discard-gaps' : 'discard', { listener, id: change.id ?? undefined });
    return `Discarded: ${count(discarded)}.`;
  }
  return null;
}

function parked(listener) {
  const replay = writeButton('button', 'Replay all', async () => {
    await post('replay', { listener: listener.name });
    return 'They are being delivered again.';
  });
  return card(`Parked changes of ${listener.name}`, replay,
    table(listener.oldestParked, {
      Committed: (change) => time(change.time),
      Change: (change) => words(change.kind),
      Id: (change) => code(change.id),
      Failure: (change) => code(change.error),
      '': (change) => el('div.row', writeButton('button.danger', 'Discard', () => discard(listener.name, change))),
    }, 'None are left.'),
    listener.parked > listener.oldestParked.length && muted(`These are the oldest of ${count(listener.parked)}.`),
    !access.showValues && muted('A failure’s message can quote a row, so only its type is shown.'));
}

export function databus(page) {
  const [lag, state, listeners] = ['div', 'div', 'div.stack'].map((spec) => el(spec));
  page.append(el('div.columns', card('Databus lag', null, lag), card('Binlogs', null, state)), listeners);

  function show() {
    fill(lag, areaChart({ title: 'Databus lag', points: points(worstLag), classes: ['shared'], label: millis, least: 10 }));
    fill(state, servers());
  }

  async function load() {
    const all = await get('listeners');
    fill(listeners,
      card('Listeners and flows', null, table(all, {
        Name: (listener) => code(listener.name),
        State: (listener) => (listener.running ? badge('good', 'running') : badge('warn', 'not running')),
        Backfill: (listener) => (listener.backfilling ? `${listener.tablesDone} of ${listener.tables} tables` : '–'),
        '#Behind': (listener) => (listener.lagMillis > 0 ? millis(listener.lagMillis) : '–'),
        '#Parked': (listener) => (listener.parked > 0 ? badge('bad', count(listener.parked)) : '0'),
      }, 'The application has none.')),
      all.filter((listener) => listener.parked > 0).map(parked));
  }
  return { show, load };
}
