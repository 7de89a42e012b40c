import { request } from './api.js';
import { avatar, button, el } from './dom.js';
import { duration, tierBadge } from './reads.js';
import { editBySql } from './sql-edit.js';

const RELATIVE = new Intl.RelativeTimeFormat('en');
const UNITS = [['day', 86_400_000], ['hour', 3_600_000], ['minute', 60_000]];

function age(time) {
  const millis = Date.now() - Date.parse(time);
  const [unit, length] = UNITS.find(([, least]) => millis >= least) ?? [];
  return unit ? RELATIVE.format(-Math.floor(millis / length), unit) : 'just now';
}

/** The server keeps only the count, so this tab remembers what it has liked. */
function likeButton(post) {
  const key = `liked:${post.id}`;
  const like = button('like', '', async () => {
    const liked = key in sessionStorage;
    const { body } = await request(liked ? 'DELETE' : 'POST', `posts/${post.id}/likes`);
    sessionStorage[liked ? 'removeItem' : 'setItem'](key, '');
    show(body.count);
  });
  function show(count) {
    like.ariaPressed = String(key in sessionStorage);
    like.textContent = `${key in sessionStorage ? '♥' : '♡'} ${count ?? '–'}`;
    like.ariaLabel = `Like, ${count ?? 'count unknown'}`;
  }
  show(post.likes);
  return like;
}

/** `pageRead` is the call that loaded the whole page of posts. */
export function postCard(post, author = { name: 'Another account', handle: post.authorId, avatar: '❔' }, pageRead) {
  const text = Object.assign(el('p.text', post.text), { dir: 'auto' });
  const served = Object.assign(el('span.served', pageRead ? ['page from ', tierBadge(pageRead.tier)] : []), { role: 'status' });
  const outcome = Object.assign(el('div.outcome'), { role: 'status' });

  async function readAgain() {
    const { body, reads } = await request('GET', `posts/${post.id}`, { purpose: `A post by @${author.handle}` });
    const read = reads.find(({ entity }) => entity === 'post');
    text.textContent = body.text;
    served.replaceChildren(...(read ? [`${duration(read.millis)} from `, tierBadge(read.tier)] : []));
  }

  async function edit() {
    outcome.replaceChildren(await editBySql(post.id, text.textContent));
    await readAgain();
  }

  const card = el('article', avatar(author.avatar), el('div',
    el('p.byline', el('strong', author.name), ` @${author.handle} · `,
      Object.assign(el('time', age(post.createdAt)), { dateTime: post.createdAt })),
    text,
    el('footer', likeButton(post), button('again', 'Read again', readAgain), button('sql', 'Edit by SQL', edit), served),
    outcome));
  card.tabIndex = -1;
  return card;
}
