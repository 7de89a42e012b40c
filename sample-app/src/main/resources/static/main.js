import { showAccounts } from './accounts.js';
import { request } from './api.js';
import { showDevices } from './devices.js';
import { attempt, byId } from './dom.js';
import { feed } from './feed.js';

async function watchDatabus() {
  const following = await request('GET', 'demo/databus').then(({ body }) => body.following, () => null);
  const pill = byId('databus');
  const text = following === null ? 'No connection' : following ? 'Following the binlog' : 'Waiting for the binlog';
  if (pill.textContent !== text) {
    pill.textContent = text;
    pill.classList.toggle('good', following === true);
  }
  setTimeout(watchDatabus, following ? 5000 : 1000);
}

watchDatabus();
attempt(async () => {
  const { body: { accounts, devices } } = await request('GET', 'demo/cast');
  const [visitor, ...others] = accounts;
  const refresh = feed(visitor, accounts);
  await Promise.all([showAccounts(visitor, others, refresh), showDevices(devices)]);
  await refresh();
});
