// The calling thread's end of the one worker that all its worker models share.

import { onAbort } from '../abort.ts';
import { assetUrls } from '../assets.ts';
import { LanewiseError } from '../errors.ts';
import { initOptions } from '../instance.ts';
import type { Oversight } from '../local-load.ts';
import { type Spawned, spawn } from '../spawn.ts';
import { type Reply, type Request, type Task, unpackError } from './protocol.ts';

interface Pending extends Oversight {
  resolve: (value: unknown) => void;
  reject: (error: unknown) => void;
}

function workerFailure(problem: string, options?: ErrorOptions): LanewiseError {
  return new LanewiseError('WORKER_FAILED', `the model's worker ${problem}`, options);
}

/** @internal */
export class Connection {
  static #current: Connection | undefined;

  readonly #worker: Spawned;
  readonly #pending = new Map<number, Pending>();
  /** Those that are loading, too. */
  readonly #models = new Set<number>();
  #lastId = 0;
  /** Why the worker is gone. */
  #end: LanewiseError | undefined;

  /** Starts a worker unless there is one. */
  static open(): Connection {
    try {
      return (Connection.#current ??= new Connection());
    } catch (cause) {
      throw workerFailure(`could not start: ${String(cause)}`, { cause });
    }
  }

  private constructor() {
    const assets = assetUrls();
    this.#worker = spawn(assets.worker, 'lanewise');
    this.#worker.onmessage = ({ data }) => {
      this.#receive(data as Reply);
    };
    this.#worker.onerror = (event) => {
      event.preventDefault();
      // A script that is missing or forbidden comes with no message.
      const { message } = event as Partial<ErrorEvent>;
      this.#close(workerFailure(message ? `died: ${message}` : `could not run ${assets.worker}`));
    };
    this.#post({ kind: 'start', assets, options: initOptions() });
  }

  /** Gives the number for a new model, which keeps the worker until it is removed. */
  addModel(): number {
    this.#models.add(++this.#lastId);
    return this.#lastId;
  }

  /** Whatever the worker is still doing for its last model ends with it. */
  removeModel(model: number): void {
    this.#models.delete(model);
    if (this.#models.size === 0) this.#close(workerFailure('has been ended'));
  }

  /** Passes an abort on, but settles only when the worker has answered, or is gone. */
  async call(task: Task, transfer: ArrayBuffer[], oversight: Oversight): Promise<unknown> {
    const { signal } = oversight;
    signal?.throwIfAborted();
    if (this.#end) throw this.#end;
    const id = ++this.#lastId;
    this.#post({ kind: 'call', id, task, canAbort: signal !== undefined }, transfer);
    const unwatch = onAbort(signal, () => {
      this.#post({ kind: 'abort', id });
    });
    try {
      return await new Promise((resolve, reject) => {
        this.#pending.set(id, { ...oversight, resolve, reject });
        this.#worker.keepHostAlive?.(true);
      });
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    } finally {
      unwatch();
      this.#pending.delete(id);
      this.#worker.keepHostAlive?.(this.#pending.size > 0);
    }
  }

  #post(request: Request, transfer: ArrayBuffer[] = []): void {
    this.#worker.postMessage(request, { transfer });
  }

  #receive(reply: Reply): void {
    const call = this.#pending.get(reply.id);
    if (reply.kind === 'progress') call?.onProgress?.(reply.progress);
    else if (reply.kind === 'result') call?.resolve(reply.value);
    else call?.reject(unpackError(reply.failure));
  }

  #close(reason: LanewiseError): void {
    if (this.#end) return;
    this.#end = reason;
    Connection.#current = undefined;
    this.#worker.terminate();
    for (const { reject } of this.#pending.values()) reject(reason);
  }
}
