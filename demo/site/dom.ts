// Text reaches the page only as text nodes, because names come from files that anyone may have made.

export function byId(id: string): HTMLElement;
export function byId<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind;
export function byId(id: string, kind: new () => HTMLElement = HTMLElement): HTMLElement {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`The page has no ${kind.name} "${id}".`);
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = document.createElement(tag);
  if (className) created.className = className;
  created.append(...children);
  return created;
}

export function button(label: string, onclick: () => void): HTMLButtonElement {
  return Object.assign(element('button', '', label), { onclick });
}

/** A row of a bar chart. `fraction` is of the whole width. */
export function bar(label: string, value: string, fraction: number): HTMLLIElement {
  const row = element('li', '', element('span', 'name', label), element('span', 'value', value));
  row.style.setProperty('--fraction', String(Math.max(fraction, 0)));
  return row;
}

/** Hears of the files that are chosen in `picker`, or dropped anywhere while `panel` is shown. */
export function onFiles(
  panel: HTMLElement,
  picker: HTMLInputElement,
  receive: (first: File, all: File[]) => void,
): void {
  const pass = (list: FileList | null | undefined): void => {
    const files = [...(list ?? [])];
    if (files[0]) receive(files[0], files);
  };
  picker.addEventListener('change', () => {
    pass(picker.files);
    // So that choosing the same file again is a change.
    picker.value = '';
  });
  for (const type of ['dragover', 'dragleave', 'drop'] as const) {
    addEventListener(type, (event) => {
      if (panel.hidden || !event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      panel.classList.toggle('dragging', type === 'dragover');
      if (type === 'drop') pass(event.dataTransfer.files);
    });
  }
}
