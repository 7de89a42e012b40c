import { logReads, parseReads } from './reads.js';

/** Gives the answer's body and the reads that the server made for it. With a purpose, those are also logged on the page. */
export async function request(method, path, { purpose, body, type = 'application/json' } = {}) {
  const content = body && { body: JSON.stringify(body), headers: { 'Content-Type': type } };
  const response = await fetch(path, { method, ...content }).catch(() => {
    throw new Error('The application does not answer. Start it with ./mvnw -Pdemo, and reload this page.');
  });
  const text = await response.text();
  if (!response.ok) {
    throw new Error(explain(response.status, text));
  }
  const reads = parseReads(response.headers.get('Server-Timing'));
  if (purpose) {
    logReads(purpose, reads);
  }
  const json = response.headers.get('Content-Type')?.startsWith('application/json');
  return { body: json ? JSON.parse(text) : text, reads };
}

function explain(status, text) {
  try {
    const { detail, remedy } = JSON.parse(text);
    return detail ? `${detail} ${remedy}` : `The application answered ${status}.`;
  } catch {
    return `The application answered ${status}.`;
  }
}
