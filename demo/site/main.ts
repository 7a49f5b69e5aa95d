import { init, runtimeInfo } from 'lanewise';

import { startBackground } from './background/part.ts';
import { byId } from './dom.ts';
import { highlight } from './highlight.ts';
import { startModel } from './model/part.ts';
import { startSearch } from './search/part.ts';

/** By the id of its panel. A part starts, and downloads its model, when it is first shown. */
const unstarted = new Map([
  ['background', startBackground],
  ['search', startSearch],
  ['model', startModel],
]);
const PARTS = [...unstarted.keys()];

function show(wanted: string): void {
  for (const part of PARTS) {
    const [tab, panel] = [byId(`${part}-tab`), byId(part)];
    tab.ariaSelected = String(part === wanted);
    tab.tabIndex = part === wanted ? 0 : -1;
    panel.hidden = part !== wanted;
    if (panel.hidden) panel.dispatchEvent(new Event('leave'));
  }
  unstarted.get(wanted)?.();
  unstarted.delete(wanted);
}

/** The slash keeps the browser from scrolling to the panel. */
function showFromAddress(): void {
  show(PARTS.find((part) => location.hash === `#/${part}`) ?? 'background');
}

// One thread, so that the figures mean the same on any host and the race is fair.
init({ sharedMemory: false }).then(
  () => {
    const textContent = `Running on ${runtimeInfo().simd} SIMD, one thread`;
    Object.assign(byId('runtime'), { textContent, hidden: false });
  },
  () => undefined, // Each part reports this when it loads its model.
);

PARTS.forEach((part, index) => {
  const tab = byId(`${part}-tab`);
  tab.addEventListener('click', () => (location.hash = `/${part}`));
  tab.addEventListener('keydown', (event) => {
    const target = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    const next = byId(`${PARTS.at(target % PARTS.length) ?? part}-tab`);
    next.focus();
    next.click();
  });
});
addEventListener('hashchange', showFromAddress);
showFromAddress();
document.querySelectorAll('pre code').forEach(highlight);
