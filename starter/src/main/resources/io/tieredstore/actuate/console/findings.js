import { get, post, writeButton } from './api.js';
import { badge, card, code, el, empty, fill, muted, tile } from './dom.js';
import { count, millis, time, words } from './format.js';

const TONES = { CRITICAL: 'bad', WARNING: 'warn', INFO: 'info' };

function describe(finding) {
  return el('article.finding',
    el('div.row', badge(TONES[finding.severity], words(finding.severity)), el('b', finding.subject), muted(code(finding.check))),
    el('p', finding.problem),
    el('p', muted('Remedy: '), finding.remedy),
    finding.check === 'index-mismatch' && el('div.row', writeButton('button', 'Rebuild the index', async () => {
      await post('rebuild-index', { index: finding.subject });
      return `${finding.subject} is being rebuilt in the background.`;
    })));
}

export function findings(page) {
  const [figures, when, list] = ['div.tiles', 'span.muted', 'div.stack'].map((spec) => el(spec));
  const inspect = writeButton('button.primary', 'Inspect now', async () => {
    await post('inspect');
    return 'The inspection is done.';
  });
  page.append(figures, card('Findings', [when, inspect], list));

  async function load() {
    const { report } = await get('findings');
    const of = (severity) => (report ? count(report.findings.filter((finding) => finding.severity === severity).length) : '–');
    fill(figures, tile('Critical', of('CRITICAL')), tile('Warnings', of('WARNING')), tile('Notes', of('INFO')),
      tile('Tables inspected', report ? count(report.tables) : '–'));
    fill(when, report && [time(report.time), `, in ${millis(report.millis)}`]);
    fill(list, report?.findings.length ? report.findings.map(describe)
      : empty(report ? 'Nothing was found.' : 'No inspection has run yet.'));
  }
  return { load };
}
