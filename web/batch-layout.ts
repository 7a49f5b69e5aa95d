// Which requests can share a run. This looks only at the signature and the feeds: whether the graph
// keeps their rows apart is for the core to prove.

import type { Axes, Tensors } from './batch.ts';
import { invalidArgument, show } from './errors.ts';
import { isPlainTensor, type Signature, type ValueInfo } from './signature.ts';
import { Tensor } from './tensor.ts';
import { bytesOf } from './transfer.ts';

/** The axis that holds the rows, by the name of an input or output. Null is for one without. */
export type BatchAxes = Readonly<Record<string, number | null>>;

/** @internal */
export interface Layout {
  inputAxes: Axes;
  /** Set where the user vouches for the axes. */
  outputAxes?: Axes;
}

/** @internal Requests with one key can be joined. */
export interface Placement {
  key: string;
  rows: number;
}

/** The most elements of a shared input, which every request's key has to spell out. */
const MOST_SHARED_ELEMENTS = 4096;

/**
 * A guess, which is safe since the proof checks it. The batch is the first dimension of the first
 * input where that is free. Elsewhere it has the same name, or is the first that could be it.
 */
function likelyAxis({ shape }: ValueInfo, inputs: readonly ValueInfo[]): number | null {
  if (!shape) return 0;
  const isFree = (length: unknown) => length === null || typeof length === 'string';
  const [batch, ...others] = inputs.find((input) => isFree(input.shape?.[0]))?.shape ?? [];
  if (typeof batch === 'string' && shape.includes(batch)) return shape.indexOf(batch);
  const axis = shape.findIndex(
    (length) => length === null || (isFree(length) && !others.includes(length)),
  );
  return axis < 0 ? null : axis;
}

function checkAxes({ inputs, outputs }: Signature, batchAxes: BatchAxes): void {
  if (Object(batchAxes) !== batchAxes) {
    invalidArgument(`batchAxes: expected an object keyed by name, got ${show(batchAxes)}`);
  }
  const ports = [...inputs, ...outputs];
  for (const [name, axis] of Object.entries(batchAxes)) {
    const { shape } =
      ports.find((port) => port.name === name) ??
      invalidArgument(
        `batchAxes: ${show(name)} is not one of ${show(ports.map((port) => port.name))}`,
      );
    const rank = shape?.length ?? Infinity;
    if (axis === null || (Number.isInteger(axis) && axis >= 0 && axis < rank)) continue;
    invalidArgument(
      `batchAxes: expected null or an axis of ${show(name)} ${show(shape)}, got ${show(axis)}`,
    );
  }
}

/** @internal The axes to join along, or why no two requests can be joined. */
export function layoutOf(signature: Signature, batchAxes?: BatchAxes): Layout | string {
  if (batchAxes !== undefined) checkAxes(signature, batchAxes);
  const { inputs, outputs } = signature;
  const special = [...inputs, ...outputs].find((port) => !isPlainTensor(port));
  if (special) return `${show(special.name)} is a sequence, an optional or a map`;

  const named = new Map(Object.entries(batchAxes ?? {}));
  const axisOf = (port: ValueInfo) =>
    named.has(port.name) ? (named.get(port.name) ?? null) : likelyAxis(port, inputs);
  const inputAxes = inputs.map(axisOf);
  const isFixed = (axis: number | null, index: number) =>
    axis !== null && typeof inputs[index]?.shape?.[axis] === 'number';
  if (inputAxes.every((axis) => axis === null) || inputAxes.some(isFixed)) {
    return 'the model was exported with a fixed batch size';
  }
  // An output that is taken for shared would show each caller the rows of all, so none is by default.
  const outputAxes = outputs.map((port) => axisOf(port) ?? (named.has(port.name) ? null : 0));
  return batchAxes ? { inputAxes, outputAxes } : { inputAxes };
}

/** @internal Whether a tensor has the dtype and the fixed dimensions of an input. */
export function fits(feed: Tensor, { dtype, shape }: ValueInfo): boolean {
  if (feed.dtype !== dtype) return false;
  if (!shape) return true;
  return (
    shape.length === feed.shape.length &&
    shape.every((length, axis) => typeof length !== 'number' || length === feed.shape[axis])
  );
}

function spell(shared: Tensor): string {
  const data = Tensor.elementsOf(shared).peek();
  return Array.isArray(data) ? JSON.stringify(data) : bytesOf(data).join();
}

/** @internal Where a valid request belongs, or why it must run alone. */
export function place({ inputs }: Signature, layout: Layout, feeds: Tensors): Placement | string {
  let rows: number | undefined;
  let key = '';
  for (const [index, { name }] of inputs.entries()) {
    const feed = feeds[name];
    const axis = layout.inputAxes[index] ?? null;
    if (!feed) continue;
    if (axis === null) {
      if (feed.size > MOST_SHARED_ELEMENTS) {
        return `input ${show(name)} has no batch axis, and is too large to compare`;
      }
      key += `${feed.shape.join()}=${spell(feed)};`;
    } else {
      const length = feed.shape[axis];
      if (!length) return `input ${show(name)} has no rows`;
      if (length !== (rows ??= length)) return 'the inputs of a request differ in their rows';
      key += `${feed.shape.map((other, at) => (at === axis ? '*' : other)).join()};`;
    }
  }
  return { key, rows: rows ?? 1 };
}
