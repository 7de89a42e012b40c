import { request } from './api.js';
import { avatar, button, byId, el } from './dom.js';

/** Lists the accounts that the visitor can follow, and calls `changed` after each change. */
export async function showAccounts(visitor, others, changed) {
  const path = `accounts/${visitor.id}/following`;
  const { body } = await request('GET', `${path}?limit=100`, { purpose: 'Whom you follow' });
  const followed = new Set(body.items);

  byId('accounts').replaceChildren(...others.map(({ id, name, handle, avatar: emoji }) => {
    const toggle = button('follow', '', async () => {
      const following = followed.has(id);
      await request(following ? 'DELETE' : 'PUT', `${path}/${id}`);
      followed[following ? 'delete' : 'add'](id);
      show();
      await changed();
    });
    function show() {
      toggle.textContent = followed.has(id) ? 'Unfollow' : 'Follow';
      toggle.ariaLabel = `${toggle.textContent} @${handle}`;
      toggle.classList.toggle('primary', !followed.has(id));
    }
    show();
    return el('li', avatar(emoji), el('p.byline', el('strong', name), ` @${handle}`), toggle);
  }));
}
