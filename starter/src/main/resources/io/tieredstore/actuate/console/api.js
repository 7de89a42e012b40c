// Calls the endpoint. Paths are relative to the page, so any context path, port or proxy will do.
import { el, toast } from './dom.js';

export const access = { writable: false, showValues: false };

async function send(path, { headers, ...options } = {}) {
  try {
    return await fetch(path, {
      ...options,
      // Once the session has ended, these keep a login page or prompt from answering in the endpoint's place.
      headers: { Accept: 'application/json', 'X-Requested-With': 'XMLHttpRequest', ...headers },
      redirect: 'manual',
      signal: AbortSignal.timeout(120_000),
    });
  } catch {
    throw new Error('The application does not answer.');
  }
}

async function read(response) {
  if (response.type === 'opaqueredirect' || response.status === 401) {
    throw new Error('You are not signed in. Reload the page.');
  }
  const body = await response.json().catch(() => undefined);
  if (!response.ok || body === undefined) {
    throw new Error(body?.message ?? (response.status === 403
      ? 'The application’s security rules forbid this.' : `The application answered with status ${response.status}.`));
  }
  return body;
}

export async function get(view, query = {}) {
  return read(await send(`${view}?${new URLSearchParams(query)}`));
}

export async function post(action, body = {}) {
  const attempt = (headers) => send(action, {
    method: 'POST',
    body: JSON.stringify(body),
    headers: { 'Content-Type': 'application/json', ...headers },
  });
  const { csrf } = await get('access');
  const response = await attempt(csrf ? { [csrf.header]: csrf.token } : {});
  // Spring Security's set-up for single-page applications takes the cookie's form of the token instead.
  const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
  return read(response.status === 403 && cookie ? await attempt({ [csrf?.header ?? 'X-XSRF-TOKEN']: cookie }) : response);
}

/** Runs what the user asked for, shows its failure or the text that it returns, and refreshes the page. */
export async function perform(work) {
  try {
    const done = await work();
    if (done) {
      toast('good', done);
    }
  } catch (error) {
    toast('bad', error.message);
  }
  dispatchEvent(new Event('changed'));
}

/** A button that needs write access. Without `work` it submits its form. */
export function writeButton(spec, text, work) {
  const button = el(spec, { disabled: !access.writable, title: access.writable ? '' : 'The endpoint is read-only' }, text);
  if (work) {
    button.type = 'button';
    button.onclick = async () => {
      button.disabled = true;
      await perform(work);
      button.disabled = false;
    };
  }
  return button;
}
