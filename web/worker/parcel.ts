// Sends tensors in messages, wherever they lie in arrays and records. Neither side needs a core.

import { type CoreAnnotations, fromCore, PLAIN, toCore } from '../annotations.ts';
import type { DType } from '../dtype.ts';
import { tagOf } from '../errors.ts';
import { Elements } from '../residency.ts';
import { sizeOf } from '../shape.ts';
import { Tensor } from '../tensor.ts';
import { viewOf } from '../transfer.ts';

interface PackedTensor {
  /** Tells it from feeds and results, whose keys are anything but whose values are never strings. */
  tensorOf: DType;
  shape: readonly number[];
  annotations: CoreAnnotations | undefined;
  elements: ArrayBuffer | string[];
}

/** Copies `value`, with a replacement for each object that `replace` has one for. */
function mapObjects(value: unknown, replace: (object: object) => object | undefined): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => mapObjects(item, replace));
  if (tagOf(value) === 'Map') return value;
  return (
    replace(value) ??
    Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapObjects(item, replace)]))
  );
}

/** @internal A value that is ready to be posted. */
export interface Parcel {
  value: unknown;
  /** Copies of the elements, so no array of the caller's is ever detached. */
  transfer: ArrayBuffer[];
  /** Those that were packed. */
  tensors: Tensor[];
}

/** @internal */
export function pack(contents: unknown): Parcel {
  const transfer: ArrayBuffer[] = [];
  const tensors: Tensor[] = [];
  const value = mapObjects(contents, (object): PackedTensor | undefined => {
    if (!(object instanceof Tensor)) return undefined;
    const source = Tensor.elementsOf(object);
    const { dtype, shape, annotations } = source.header;
    const data = source.snapshot();
    const elements = Array.isArray(data) ? data : data.buffer;
    if (!Array.isArray(elements)) transfer.push(elements);
    tensors.push(object as Tensor);
    const fields = annotations === PLAIN ? undefined : toCore(annotations);
    return { tensorOf: dtype, shape, annotations: fields, elements };
  });
  return { value, transfer, tensors };
}

/** @internal The tensors take over the buffers that came in the message. */
export function unpack(packed: unknown): Omit<Parcel, 'transfer'> {
  const tensors: Tensor[] = [];
  const value = mapObjects(packed, (object) => {
    if (!('tensorOf' in object) || typeof object.tensorOf !== 'string') return undefined;
    const { tensorOf: dtype, shape, annotations: fields, elements } = object as PackedTensor;
    const annotations = fields ? fromCore(fields) : PLAIN;
    const header = { dtype, shape: [...shape], size: sizeOf(shape), annotations };
    const data = Array.isArray(elements) ? elements : viewOf(dtype, elements);
    const tensor = new Tensor(Elements.holding(header, data));
    tensors.push(tensor);
    return tensor;
  });
  return { value, tensors };
}
