// The queue that turns concurrent requests into batches.

import { checkSignal, nextTurn, onAbort, SLICE_MILLISECONDS } from './abort.ts';
import type { Tensors } from './batch.ts';
import { type BatchAxes, fits, type Layout, layoutOf, place } from './batch-layout.ts';
import { ASYNC_DISPOSE, DISPOSE } from './dispose.ts';
import { invalidArgument, LanewiseError, show } from './errors.ts';
import type { Model, RunOptions } from './model.ts';
import { checkFeeds, type Feed, type Feeds, type Result, type Signature } from './signature.ts';
import { Tensor } from './tensor.ts';

export interface BatcherOptions {
  /** The most rows in one run, 16 by default. A request with more runs alone. */
  maxBatchSize?: number;
  /** How long a request may wait for others. By default it waits only while the model is busy. */
  maxDelayMs?: number;
  /** The most requests that may wait, 1024 by default. */
  maxQueued?: number;
  /** Your word that rows lie on these axes and do not mix, for a graph that has no proof. */
  batchAxes?: BatchAxes;
  /** One of `model.signatures`. By default, the first. */
  signature?: string;
}

export interface BatcherStats {
  /** How many were accepted into the queue. */
  requests: number;
  /** Runs of the model, including those of a single request. */
  batches: number;
  /** The most requests that one run has served. */
  largestBatch: number;
  /** Requests that are waiting now. */
  queued: number;
  /** Why requests last ran one by one. Absent if none has had to. */
  reason?: string;
}

interface Request {
  /** Copies, which no later write or `dispose()` of the caller's affects. */
  feeds: Feeds;
  /** Absent if it must run alone. */
  key?: string;
  rows: number;
  /** When it has waited long enough. */
  due: number;
  signal: AbortSignal | undefined;
  resolve: (results: Record<string, Result>) => void;
  reject: (reason: unknown) => void;
  /** Tells its batch that it was aborted. */
  onAbort?: () => void;
}

/** The longest that `setTimeout` can wait. */
const LONGEST_DELAY = 2 ** 31 - 1;

function checkCount(name: string, value: number): number {
  if (value >= 1 && (Number.isInteger(value) || value === Infinity)) return value;
  return invalidArgument(`${name}: expected a positive integer, got ${show(value)}`);
}

function copyOf(feed: Feed): Feed {
  return feed instanceof Tensor ? feed.clone() : (feed?.map((item) => item.clone()) ?? null);
}

function release({ feeds }: Request): void {
  for (const feed of Object.values(feeds).flat()) feed?.dispose();
}

/** Merges concurrent requests into one run of a model. Get one from `createBatcher`. */
export class Batcher {
  readonly #model: Model;
  readonly #signature: Signature;
  readonly #signatureName: string | undefined;
  readonly #layout: Layout | undefined;
  readonly #maxBatchSize: number;
  readonly #maxDelayMs: number;
  readonly #maxQueued: number;
  readonly #stats: Omit<BatcherStats, 'queued'> = { requests: 0, batches: 0, largestBatch: 0 };
  /** In order of arrival. */
  readonly #queue = new Set<Request>();
  /** Settles when the queue is next empty and nothing runs. */
  #draining: Promise<void> | undefined;
  /** Ends the wait for a batch to fill. */
  #wake: (() => void) | undefined;
  #isClosed = false;

  /** @internal */
  constructor(model: Model, options: BatcherOptions) {
    const { maxBatchSize = 16, maxDelayMs = 0, maxQueued = 1024, batchAxes, signature } = options;
    this.#maxBatchSize = checkCount('maxBatchSize', maxBatchSize);
    this.#maxQueued = checkCount('maxQueued', maxQueued);
    if (!(Number.isFinite(maxDelayMs) && maxDelayMs >= 0 && maxDelayMs <= LONGEST_DELAY)) {
      invalidArgument(`maxDelayMs: expected 0 to ${LONGEST_DELAY}, got ${show(maxDelayMs)}`);
    }
    this.#maxDelayMs = maxDelayMs;
    this.#model = model;
    this.#signatureName = signature;
    this.#signature = model.entryNamed(signature).signature;
    const layout = layoutOf(this.#signature, batchAxes);
    if (model.hasState) this.#stats.reason = 'the model has state';
    else if (typeof layout === 'string') this.#stats.reason = layout;
    else this.#layout = layout;
  }

  get stats(): BatcherStats {
    return { ...this.#stats, queued: this.#queue.size };
  }

  /** As `model.run`, with the same results and the same errors, whoever shares the batch. */
  async run<Results extends Record<string, Result> = Record<string, Tensor>>(
    feeds: Feeds,
    { signal }: Pick<RunOptions, 'signal'> = {},
  ): Promise<Results> {
    checkSignal(signal);
    if (this.#isClosed) throw new LanewiseError('DISPOSED', 'the batcher has been closed');
    const given = checkFeeds(this.#signature, feeds);
    const isValid = given.every(({ input, feed }) =>
      [feed ?? []].flat().every((item) => fits(item, input)),
    );
    // The model refuses it before any step, and says what would be right.
    if (!isValid) return this.#model.run(feeds, { signature: this.#signatureName });
    if (this.#queue.size >= this.#maxQueued) {
      throw new LanewiseError(
        'LIMIT_EXCEEDED',
        `the queue is full: maxQueued is ${this.#maxQueued}`,
      );
    }
    const copies = Object.fromEntries(given.map(({ input, feed }) => [input.name, copyOf(feed)]));
    return (await this.#submit(copies, signal)) as Results;
  }

  /** Refuses new requests, and settles when the others have. The model stays loaded. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#wake?.();
    await this.#draining;
  }

  [DISPOSE](): void {
    void this.close();
  }

  [ASYNC_DISPOSE](): Promise<void> {
    return this.close();
  }

  #submit(feeds: Feeds, signal: AbortSignal | undefined): Promise<Record<string, Result>> {
    const placed = this.#layout && place(this.#signature, this.#layout, feeds as Tensors);
    if (typeof placed === 'string') this.#stats.reason = placed;
    const placement = typeof placed === 'object' ? placed : { rows: Infinity };
    const due = performance.now() + this.#maxDelayMs;
    let request: Request;
    const outcome = new Promise<Record<string, Result>>((resolve, reject) => {
      request = { feeds, ...placement, due, signal, resolve, reject };
      this.#queue.add(request);
    });
    this.#stats.requests++;
    this.#wake?.();
    this.#draining ??= this.#drain();
    if (!signal) return outcome;

    const abort = (): void => {
      const wasQueued = this.#queue.delete(request);
      if (wasQueued) release(request);
      // Only a run that is under way can tell whether the abort came in time to spare the state.
      if (wasQueued || !this.#model.hasState) request.reject(signal.reason);
      request.onAbort?.();
      this.#wake?.();
    };
    return outcome.finally(onAbort(signal, abort));
  }

  async #drain(): Promise<void> {
    // Requests that are made together all arrive first.
    await Promise.resolve();
    let lastTurn = performance.now();
    for (let [oldest] = this.#queue; oldest; [oldest] = this.#queue) {
      const { group, isFull } = this.#groupOf(oldest);
      const wait = isFull || this.#isClosed ? 0 : oldest.due - performance.now();
      if (wait > 0) {
        await this.#sleep(wait);
        continue;
      }
      const isLone = this.#queue.size === 1;
      for (const request of group) this.#queue.delete(request);
      await this.#serve(group);
      group.forEach(release);
      // A caller who awaits each request in turn has queued the next, and would pay for every turn.
      const mayGoOn = isLone && performance.now() - lastTurn < SLICE_MILLISECONDS;
      if (this.#queue.size === 0 || mayGoOn) continue;
      await nextTurn();
      lastTurn = performance.now();
    }
    this.#draining = undefined;
  }

  /** The oldest request, and as many of its kind as fit, in order. */
  #groupOf(oldest: Request): { group: Request[]; isFull: boolean } {
    const group: Request[] = [];
    let rows = 0;
    for (const request of this.#queue) {
      if (request.key !== oldest.key) continue;
      rows += request.rows;
      if (rows <= this.#maxBatchSize || request === oldest) group.push(request);
      if (rows >= this.#maxBatchSize) return { group, isFull: true };
    }
    return { group, isFull: this.#queue.size >= this.#maxQueued };
  }

  #sleep(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#wake = undefined;
        resolve();
      };
      const timer = setTimeout(wake, milliseconds);
      this.#wake = wake;
    });
  }

  /** Settles every request. If they cannot run together, or fail to, each runs alone. */
  async #serve(group: Request[]): Promise<void> {
    if (group.length > 1 && (await this.#serveTogether(group))) return;
    for (const [index, { feeds, signal, resolve, reject }] of group.entries()) {
      if (index > 0) await nextTurn();
      if (signal?.aborted) continue;
      this.#count(1);
      await this.#model
        .run(feeds, { signal, signature: this.#signatureName })
        .then(resolve, reject);
    }
  }

  async #serveTogether(group: Request[]): Promise<boolean> {
    const batch = {
      inputAxes: [],
      ...this.#layout,
      key: group[0]?.key ?? '',
      requests: group.map(({ feeds }) => feeds as Tensors),
      rows: group.map(({ rows }) => rows),
    };
    const signal = whenAllAbort(group);
    const results = await this.#model
      .runBatch(batch, { signal, signature: this.#signatureName })
      .catch((error: unknown) => `a batch failed: ${String(error)}`);
    if (typeof results === 'string') {
      if (!signal?.aborted) this.#stats.reason = results;
      return false;
    }
    this.#count(group.length);
    for (const [index, own] of results.entries()) group[index]?.resolve(own);
    return true;
  }

  #count(requests: number): void {
    this.#stats.batches++;
    this.#stats.largestBatch = Math.max(this.#stats.largestBatch, requests);
  }
}

/** A batch goes on for as long as anyone waits for it. */
function whenAllAbort(group: Request[]): AbortSignal | undefined {
  if (group.some(({ signal }) => !signal)) return undefined;
  const controller = new AbortController();
  for (const request of group) {
    request.onAbort = () => {
      if (group.every(({ signal }) => signal?.aborted)) controller.abort();
    };
  }
  return controller.signal;
}

/** A queue in front of a model, which merges the requests that wait in it. */
export function createBatcher(model: Model, options: BatcherOptions = {}): Batcher {
  if (typeof (model as Partial<Model> | null)?.runBatch !== 'function') {
    invalidArgument(`expected a model from loadModel(), got ${show(model)}`);
  }
  return new Batcher(model, options);
}
