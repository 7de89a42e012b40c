import { request } from './api.js';
import { action, byId } from './dom.js';
import { postCard } from './post.js';

const PAGE_SIZE = 8;

/** Wires the composer and the feed, and gives the function that loads its first page. */
export function feed(visitor, accounts) {
  const authors = new Map(accounts.map((account) => [account.id, account]));
  let next = null;
  let loads = 0;

  async function load(cursor) {
    const mine = ++loads;
    const { body: page, reads } = await request(
      'GET',
      `accounts/${visitor.id}/feed?limit=${PAGE_SIZE}${cursor ? `&cursor=${cursor}` : ''}`,
      { purpose: cursor ? 'Older posts' : 'Your feed' });
    if (mine !== loads) {
      return []; // A later request has overtaken this one.
    }
    const read = reads.find(({ entity }) => entity === 'post');
    const cards = page.items.map((post) => postCard(post, authors.get(post.authorId), read));
    byId('feed')[cursor ? 'append' : 'replaceChildren'](...cards);
    next = page.next;
    byId('older').hidden = next === null;
    byId('end').hidden = next !== null;
    return cards;
  }

  const refresh = () => load(null);
  byId('refresh').onclick = action(refresh);
  byId('older').onclick = action(async () => (await load(next))[0]?.focus());
  byId('composer').onsubmit = action(async (form) => {
    await request('POST', 'posts', { body: { authorId: visitor.id, text: byId('draft').value } });
    form.reset();
    await refresh();
  });
  return refresh;
}
