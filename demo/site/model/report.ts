// Shows what is known of a model.
import { type DeclaredValue, type ModelContents, type Result, Tensor } from 'lanewise';

import {
  FORMAT_NAMES,
  formatBytes,
  formatShape,
  formatShare,
  formatTime,
  formatTraits,
} from '../../../cli/format.ts';
import type { Measurement } from '../../../cli/measure.ts';
import { bar, byId, element } from '../dom.ts';
import { PEERS } from './peers.ts';

const VALUES_SHOWN = 4;

function fillTable(id: string, rows: [name: string, detail: string][]): void {
  const table = byId(id, HTMLTableElement);
  table.hidden = rows.length === 0;
  table.tBodies[0]?.replaceChildren(
    ...rows.map(([name, detail]) =>
      element('tr', '', element('th', '', name), element('td', '', detail)),
    ),
  );
}

export function addFact(label: string, value: string): void {
  byId('facts').append(element('div', '', element('dt', '', label), element('dd', '', value)));
}

export function showPorts(ports: Record<'inputs' | 'outputs', readonly DeclaredValue[]>): void {
  const describe = (value: DeclaredValue): string =>
    `${value.dtype ?? 'unknown type'} ${formatShape(value.shape)} ${formatTraits(value)}`.trim();
  for (const id of ['inputs', 'outputs'] as const) {
    fillTable(
      id,
      ports[id].map((value) => [value.name, describe(value)]),
    );
  }
}

/** Replaces all that was shown of the model before. */
export function showContents(name: string, contents: ModelContents): void {
  const { format, bytes, operators } = contents;
  for (const id of ['facts', 'profile', 'lanes', 'verdict']) byId(id).replaceChildren();
  fillTable('results', []);
  byId('model-name').textContent = name;
  addFact('Format', FORMAT_NAMES[format]);
  addFact('Size', formatBytes(bytes));
  showPorts(contents);
  byId('operators').replaceChildren(
    ...operators.map(({ name, count, supported }) =>
      supported
        ? element('li', '', `${name} `, element('b', '', String(count)))
        : element('li', 'unsupported', `${name} `, element('b', '', `${count}, not supported`)),
    ),
  );
  byId('run-note').textContent = 'Runs the model on made-up inputs, and shows where the time goes.';
  byId('race-title').textContent = `Against ${PEERS[format].name}`;
  byId('race-note').textContent =
    'The same file and inputs, on your own device. The other runtime is downloaded only when you start the race.';
  byId('trials').hidden = true;
  byId('report').hidden = false;
}

/** Shows a field for each free dimension, and gives a function that reads them. */
export function showDimensions(usual: Map<string, number>): () => Map<string, number> {
  const fields = [...usual].map(([name, value]) => {
    const field = Object.assign(element('input', ''), {
      type: 'number',
      min: 0,
      required: true,
      value,
    });
    return [name, field] as const;
  });
  byId('dimensions').replaceChildren(
    ...fields.map(([name, field]) => element('label', '', element('span', 'label', name), field)),
  );
  return () => new Map(fields.map(([name, field]) => [name, field.valueAsNumber]));
}

function preview(result: Result): string {
  if (!(result instanceof Tensor)) return result ? `a sequence of ${result.length}` : 'absent';
  const shown: string[] = [];
  for (const value of result) {
    if (shown.length === VALUES_SHOWN) break;
    const isFraction = typeof value === 'number' && !Number.isInteger(value);
    shown.push(String(isFraction ? Number(value.toPrecision(3)) : value));
  }
  return `${formatShape(result.shape)} ${shown.join(', ')}${result.size > shown.length ? ', …' : ''}`;
}

export function showRun(results: Record<string, Result>, measured: Measurement): void {
  const { milliseconds, runs, operators, steps } = measured;
  byId('run-note').replaceChildren(
    element('strong', 'figure', formatTime(milliseconds.median)),
    ` a run, the median of ${runs}. Folded and fused, it takes ${steps.length} steps.`,
  );
  byId('profile').replaceChildren(
    ...operators.map(({ operator, milliseconds, share }) =>
      bar(operator, `${formatTime(milliseconds)} · ${formatShare(share)}`, share),
    ),
  );
  fillTable(
    'results',
    Object.entries(results).map(([name, result]) => [name, preview(result)]),
  );
}
