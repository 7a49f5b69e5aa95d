import { type Annotations, fromCore, PLAIN, type Quantization } from './annotations.ts';
import { checked, core, type HeapTensor, isConnected, receiveTensors } from './boundary.ts';
import type { DataTypes, DType } from './dtype.ts';
import { invalidArgument, show } from './errors.ts';
import { Elements } from './residency.ts';
import { sizeOf } from './shape.ts';
import { nest, type Nested, valueAt, type ValueOf } from './values.ts';

/**
 * A dense, row-major array of one dtype. Make one with `tensor()`.
 *
 * It is garbage-collected like any object: `dispose()` only frees its memory sooner.
 */
export class Tensor<D extends DType = DType> implements Annotations {
  readonly dtype: D;
  readonly shape: readonly number[];
  /** The count of elements. */
  readonly size: number;
  readonly #elements: Elements;

  /** @internal */
  constructor(elements: Elements) {
    this.dtype = elements.header.dtype as D;
    this.shape = Object.freeze(elements.header.shape);
    this.size = elements.header.size;
    this.#elements = elements;
  }

  /** @internal Takes over a tensor that the core has made. */
  static adopt<D extends DType = DType>(this: void, heap: HeapTensor): Tensor<D> {
    const { dtype, shape, annotated, handle } = heap;
    const annotations = annotated ? fromCore(checked(core().annotationsOf(handle))) : PLAIN;
    return new Tensor(Elements.adopt({ dtype, shape, size: sizeOf(shape), annotations }, heap));
  }

  /** @internal */
  static elementsOf(this: void, value: unknown): Elements {
    return value instanceof Tensor
      ? value.#elements
      : invalidArgument(`expected a tensor, got ${show(value)}`);
  }

  /** An ordinary array, the same on every read, that stays valid for good. Writes to it count. */
  get data(): DataTypes[D] {
    return this.#elements.expose() as DataTypes[D];
  }

  get quantization(): Quantization | undefined {
    return this.#elements.header.annotations.quantization;
  }

  get minMax(): readonly [min: number, max: number] | undefined {
    return this.#elements.header.annotations.minMax;
  }

  get narrowRange(): boolean {
    return this.#elements.header.annotations.narrowRange;
  }

  get finalDtype(): DType | undefined {
    return this.#elements.header.annotations.finalDtype;
  }

  /** The values as nested plain arrays, or one value for a scalar. */
  toArray(): Nested<ValueOf<D>> {
    const data = this.#elements.peek();
    return nest(this.shape, (index) => valueAt(data, this.dtype, index) as ValueOf<D>);
  }

  /** A deep copy, with every attribute. */
  clone(): Tensor<D> {
    const elements = this.#elements;
    if (!isConnected()) return new Tensor(Elements.of(elements.header, elements.peek(), true));
    return Elements.lend([elements], ([handle = 0]) =>
      Tensor.adopt(receiveTensors(core().cloneTensor(handle))[0]),
    );
  }

  /**
   * Compares dtype, shape and the other attributes, and then the elements. By value, +0 equals -0
   * and NaN differs from itself; `bitwise` reverses both.
   */
  equals(other: Tensor, { bitwise = false }: { bitwise?: boolean } = {}): boolean {
    return Elements.lend([this.#elements, Tensor.elementsOf(other)], ([a = 0, b = 0]) =>
      checked(core().equalTensors(a, b, bitwise)),
    );
  }

  /** Frees the elements now. An array that `data` has returned stays valid. */
  dispose(): void {
    this.#elements.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
