export const byId = (id) => document.getElementById(id);

/** Makes 'tag.class.class'. Strings among the children become text, never markup. */
export function el(spec, ...children) {
  const [tag, ...classes] = spec.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat());
  return element;
}

export function avatar(emoji) {
  return Object.assign(el('span.avatar', emoji), { ariaHidden: 'true' });
}

/** Runs the work, and shows its failure. */
export async function attempt(work) {
  byId('problem').textContent = '';
  try {
    await work();
  } catch (failure) {
    byId('problem').textContent = failure.message;
  }
}

/** An event handler that ignores presses while it works. Disabling the control would drop the keyboard's focus. */
export function action(work) {
  return async (event) => {
    event.preventDefault();
    const control = event.currentTarget;
    if (control.ariaBusy !== 'true') {
      control.ariaBusy = 'true';
      await attempt(() => work(control));
      control.ariaBusy = null;
    }
  };
}

export function button(spec, label, work) {
  return Object.assign(el(`button.${spec}`, label), { onclick: action(work) });
}
