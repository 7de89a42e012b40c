// Builds the page. Whatever is not a node becomes a text node, so no data is ever read as markup.

const nodes = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

/** `spec` is a tag with classes, such as "p.muted". A leading plain object gives properties. */
export function el(spec, ...children) {
  const [tag, ...classes] = spec.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    Object.assign(element, children.shift());
  }
  element.append(...nodes(children));
  return element;
}

/** Leaves the content alone if it is the same, so that a refresh takes away no focus or selection. */
export function fill(parent, ...children) {
  const fresh = parent.cloneNode();
  fresh.append(...nodes(children));
  if (!fresh.isEqualNode(parent)) {
    parent.replaceChildren(...fresh.childNodes);
  }
}

export const badge = (tone, text) => el(`span.badge.${tone}`, text);
export const code = (text) => el('code', text);
export const muted = (...text) => el('span.muted', text);
export const empty = (text) => el('p.empty', text);
export const tile = (label, value) => el('div.tile', el('span', label), el('b', value));
export const facts = (pairs) => el('dl', pairs.filter(Boolean).map(([name, value]) => [el('dt', name), el('dd', value)]));

export function card(title, extras, ...body) {
  return el('section.card', el('div.row', el('h2', title), extras), body);
}

/** `columns` maps each heading to its cell. A heading that starts with # is of numbers. */
export function table(rows, columns, ifEmpty) {
  if (rows.length === 0) {
    return empty(ifEmpty);
  }
  const cells = (tag, content) => el('tr', Object.entries(columns).map(([heading, cell]) =>
    el(heading.startsWith('#') ? `${tag}.number` : tag, [content(heading.replace('#', ''), cell)])));
  return el('div.scroll', el('table',
    el('thead', cells('th', (heading) => heading)),
    el('tbody', rows.map((row) => cells('td', (heading, cell) => cell(row))))));
}

export const field = (label, control) => el('label', el('span', label), control);
export const input = (name, properties = {}) => el('input', { name, autocomplete: 'off', spellcheck: false, ...properties });
export const select = (name, options) => el('select', { name }, options.map((option) => el('option', { value: option }, option)));

/** `submit` gets the fields that are filled in. */
export function form(submit, ...children) {
  return el('form', {
    onsubmit(event) {
      event.preventDefault();
      submit(Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value !== '')));
    },
  }, children);
}

let toastTimer;

export function toast(tone, text) {
  const element = Object.assign(document.getElementById('toast'), { className: tone, textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => { element.hidden = true; }, tone === 'bad' ? 15_000 : 4000);
}

/** Resolves to whether the user chose to go on. Without a `verb` there is nothing to go on to. */
export function ask(title, body, verb) {
  const dialog = el('dialog', card(title, null, body, el('div.row',
    el('button', { onclick: () => dialog.close() }, 'Close'),
    verb && el('button.primary', { onclick: () => dialog.close('yes') }, verb))));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    };
  });
}
