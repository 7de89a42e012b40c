// Shows the page that the address names, and keeps it up to date.
import { access, get } from './api.js';
import { databus } from './databus.js';
import { badge, el, fill } from './dom.js';
import { findings } from './findings.js';
import { latest, sample } from './history.js';
import { jobs } from './jobs.js';
import { locate } from './locate.js';
import { manage } from './manage.js';
import { overview } from './overview.js';
import { shards } from './shards.js';
import { slowQueries } from './slow.js';

// A page builds itself in an element. It may return show(), for each new sample, and load(), which asks the endpoint.
const PAGES = {
  overview: ['Overview', overview],
  shards: ['Shards', shards],
  locate: ['Find an id', locate],
  databus: ['Databus', databus],
  findings: ['Findings', findings],
  slow: ['Slow queries', slowQueries],
  jobs: ['Jobs', jobs],
  manage: ['Manage', manage],
};
const SAMPLE_EVERY_MILLIS = 1000;
const LOAD_EVERY_MILLIS = 2000;

const troubles = new Map();
let page;

/** Shows the failure until the same work succeeds. */
async function attempt(name, work) {
  try {
    await work();
    troubles.delete(name);
  } catch (error) {
    troubles.set(name, error.message);
  }
  Object.assign(document.getElementById('trouble'), { hidden: troubles.size === 0, textContent: [...new Set(troubles.values())].join(' ') });
}

const load = () => attempt('page', () => page?.load?.());

function open() {
  const current = Object.hasOwn(PAGES, location.hash.slice(1)) ? location.hash.slice(1) : 'overview';
  fill(document.querySelector('nav'), Object.entries(PAGES).map(([name, [title]]) =>
    el('a', { href: `#${name}`, ariaCurrent: name === current ? 'page' : null }, title)));
  const element = el('div.stack', { id: `page-${current}` });
  document.querySelector('main').replaceChildren(element);
  page = PAGES[current][1](element);
  page.show?.();
  load();
}

async function update() {
  if (!latest()) {
    Object.assign(access, await get('access'));
    fill(document.getElementById('access'), access.writable ? badge('warn', 'write access') : badge('plain', 'read-only'));
  }
  await sample();
  if (page) {
    page.show?.();
  } else {
    open();
  }
}

async function repeat(pause, work) {
  if (!document.hidden) {
    await work();
  }
  setTimeout(() => repeat(pause, work), pause);
}

addEventListener('hashchange', () => page && open());
addEventListener('changed', load);
repeat(SAMPLE_EVERY_MILLIS, () => attempt('activity', update));
repeat(LOAD_EVERY_MILLIS, load);
