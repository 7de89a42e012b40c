import { request } from './api.js';
import { el } from './dom.js';
import { duration, tierBadge } from './reads.js';

const MARK = /\n✏️ Edited by SQL at [\d:]+$/;
const KEPT_CHARACTERS = 1950; // Leaves room for the mark in a post of 2,000.

function marked(text) {
  const kept = [...text.replace(MARK, '')].slice(0, KEPT_CHARACTERS).join('');
  return `${kept}\n✏️ Edited by SQL at ${new Date().toLocaleTimeString('en-GB')}`;
}

function step(when, { tier, fresh, reads }) {
  return el('li', el('span.time', when), tierBadge(tier),
    el('span', `${fresh ? 'new' : 'old'} text${reads > 1 ? `, ${reads} reads` : ''}`));
}

/** Has the server update the row behind the caches, and gives an account of the reads around that. */
export async function editBySql(id, text) {
  const { body: edit } = await request('POST', `demo/posts/${id}/sql-edit`, { body: { text: marked(text) } });
  return el('div.experiment',
    el('p', 'Reads gave the new text ', el('strong.delay', duration(edit.delayMillis)), ' after the commit.'),
    el('ol',
      step('before', edit.before),
      el('li', el('span.time', 'commit'), el('code', edit.sql)),
      edit.after.map((run) => step(`+${duration(run.atMillis)}`, run))),
    el('p.hint', edit.databus
      ? 'Nothing was evicted by hand: the Databus saw the row in the binlog.'
      : 'The Databus was not following yet, so the entry could live for up to 10 s. Try again once it is.'));
}
