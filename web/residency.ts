// Where a tensor's elements live.
//
// In the wasm heap, a chain of operators copies nothing, but the garbage collector cannot see them.
// So the heap holds only the most recently used, up to a budget, and the rest move to JavaScript
// arrays. A FinalizationRegistry would not do: it never runs inside a synchronous loop.

import { core, type HeapTensor, isConnected } from './boundary.ts';
import type { Handle } from './core.ts';
import { type Data, DTYPES } from './dtype.ts';
import { LanewiseError } from './errors.ts';
import {
  checkIntact,
  copyFromHeap,
  copyOf,
  copyToHeap,
  type Header,
  textBytes,
} from './transfer.ts';

const BUDGET_BYTES = 64 * 2 ** 20;
/** Charged for even the smallest tensor, which also bounds how many objects the list keeps alive. */
const LEAST_BYTES = 16 * 2 ** 10;

/** With each call, this share of what earlier calls were lent stays on top of the budget. */
const FADING = 15 / 16;

/** The residents, from the least recently used on. */
const residents: { oldest?: Elements; newest?: Elements; bytes: number } = { bytes: 0 };
/** Arguments tend to come again, as a decoder's cache does, so they get room beyond the budget. */
let lentBytes = 0;

export class Elements {
  #heap: HeapTensor | undefined;
  #array: Data | undefined;
  /** The caller has the array and may write to it, so from now on it is the truth. */
  #exposed = false;
  #charge = 0;
  #older: Elements | undefined;
  #newer: Elements | undefined;

  private constructor(readonly header: Header) {}

  static adopt(header: Header, heap: HeapTensor): Elements {
    const elements = new Elements(header);
    elements.#enter(heap);
    return elements;
  }

  /** `isShared` says that the caller still has `data`, so it must be copied. */
  static of(header: Header, data: Data, isShared: boolean): Elements {
    if (isConnected()) {
      Elements.#trim();
      return Elements.adopt(header, copyToHeap(header, data));
    }
    return Elements.holding(header, isShared ? copyOf(header, data) : data);
  }

  /** Takes over an array that no one else has. */
  static holding(header: Header, data: Data): Elements {
    const elements = new Elements(header);
    elements.#array = data;
    return elements;
  }

  /** Calls `use` with a handle for each of `list`, valid until it returns. */
  static lend<Result>(list: readonly Elements[], use: (handles: Handle[]) => Result): Result {
    const copies: Handle[] = [];
    try {
      const handles: Handle[] = [];
      let bytes = 0;
      for (const elements of list) {
        handles.push(elements.#handle(copies));
        if (elements.#heap) bytes += elements.#charge;
      }
      lentBytes = Math.max(bytes, lentBytes * FADING);
      Elements.#trim();
      return use(handles);
    } finally {
      for (const handle of copies) core().releaseTensor(handle);
    }
  }

  /** Makes room before the heap is asked for more. Those being lent are the newest, and stay. */
  static #trim(): void {
    while (residents.bytes > BUDGET_BYTES + lentBytes && residents.oldest) {
      residents.oldest.#moveOut();
    }
  }

  get isDisposed(): boolean {
    return !this.#heap && !this.#array;
  }

  /** The array that is the truth from now on. */
  expose(): Data {
    this.#exposed = true;
    return this.#moveOut();
  }

  /** The elements as they are now, only for reading. */
  peek(): Data {
    if (this.#heap) return copyFromHeap(this.header, this.#heap.address);
    if (this.#array) return this.#array;
    throw new LanewiseError('DISPOSED', 'the tensor has been disposed');
  }

  /** The elements as they are now, in a buffer of their own. */
  snapshot(): Data {
    const data = this.peek();
    return this.#heap ? data : copyOf(this.header, checkIntact(this.header, data));
  }

  dispose(): void {
    this.#array = undefined;
    if (!this.#heap) return;
    this.#unlink();
    residents.bytes -= this.#charge;
    core().releaseTensor(this.#heap.handle);
    this.#heap = undefined;
  }

  #handle(copies: Handle[]): Handle {
    if (this.#heap) {
      this.#unlink();
      this.#link();
      return this.#heap.handle;
    }
    const heap = copyToHeap(this.header, this.peek());
    if (this.#exposed) copies.push(heap.handle);
    else this.#enter(heap);
    return heap.handle;
  }

  #enter(heap: HeapTensor): void {
    const { dtype, size } = this.header;
    const text = dtype === 'string' ? textBytes(heap.address, size) : 0;
    this.#heap = heap;
    this.#array = undefined;
    this.#charge = Math.max(size * DTYPES[dtype].bytes + text, LEAST_BYTES);
    residents.bytes += this.#charge;
    this.#link();
  }

  #moveOut(): Data {
    const array = this.peek();
    this.dispose();
    return (this.#array = array);
  }

  #link(): void {
    this.#older = residents.newest;
    if (residents.newest) residents.newest.#newer = this;
    else residents.oldest = this;
    residents.newest = this;
  }

  #unlink(): void {
    if (this.#older) this.#older.#newer = this.#newer;
    else residents.oldest = this.#newer;
    if (this.#newer) this.#newer.#older = this.#older;
    else residents.newest = this.#older;
    this.#older = this.#newer = undefined;
  }
}
