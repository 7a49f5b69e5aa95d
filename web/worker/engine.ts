// A model that lives in the worker, as the calling thread sees it.

import { untilAborted } from '../abort.ts';
import type { Batch, Tensors } from '../batch.ts';
import { type Engine, entryAt, type Outline, type Shapes } from '../engine.ts';
import type { LoadJob, Oversight } from '../local-load.ts';
import type { StepProfile } from '../model.ts';
import { checkFeeds, type Feeds, type Result } from '../signature.ts';
import { Connection } from './connection.ts';
import { pack, unpack } from './parcel.ts';
import { toPortableJob } from './portable.ts';
import type { Method } from './protocol.ts';

/** Resolves once the worker has freed the model. A dead worker has. */
async function free(connection: Connection, model: number): Promise<void> {
  await connection.call({ model, method: 'dispose', args: [] }, [], {}).catch(() => undefined);
}

class WorkerEngine implements Engine {
  readonly #connection: Connection;
  readonly #model: number;

  constructor(
    connection: Connection,
    model: number,
    readonly outline: Outline,
  ) {
    this.#connection = connection;
    this.#model = model;
  }

  run(index: number, feeds: Feeds, signal?: AbortSignal): Promise<Record<string, Result>> {
    return this.#call('run', [index, this.#checked(index, feeds)], signal);
  }

  runBatch(index: number, batch: Batch, signal?: AbortSignal): Promise<Tensors[] | string> {
    return this.#call('runBatch', [index, batch], signal);
  }

  profile(index: number, feeds: Feeds, signal?: AbortSignal): Promise<StepProfile[]> {
    return this.#call('profile', [index, this.#checked(index, feeds)], signal);
  }

  inferShapes(index: number, shapes: readonly (readonly number[])[]): Promise<Shapes> {
    return this.#call('inferShapes', [index, shapes]);
  }

  reset(): Promise<void> {
    return this.#call('reset', []);
  }

  async dispose(): Promise<void> {
    await free(this.#connection, this.#model);
    this.#connection.removeModel(this.#model);
  }

  /** What is not a tensor might not survive a message, so it is refused on this side. */
  #checked(index: number, feeds: Feeds): Feeds {
    checkFeeds(entryAt(this.outline, index).signature, feeds);
    return feeds;
  }

  async #call<Outcome>(method: Method, args: unknown[], signal?: AbortSignal): Promise<Outcome> {
    const { value, transfer } = pack(args);
    const task = { model: this.#model, method, args: value };
    const reply = this.#connection.call(task, transfer, { signal });
    // An abort may come too late to stop the run. If that changed the state, the caller must know.
    return unpack(await (this.outline.hasState ? reply : untilAborted(reply, signal)))
      .value as Outcome;
  }
}

/** @internal */
export async function loadInWorker(given: LoadJob, oversight: Oversight): Promise<Engine> {
  const connection = Connection.open();
  const model = connection.addModel();
  try {
    const { job, transfer } = await toPortableJob(given, oversight);
    const reportsProgress = oversight.onProgress !== undefined;
    const task = { model, method: 'load', job, reportsProgress } as const;
    const outline = await untilAborted(
      connection.call(task, transfer, oversight),
      oversight.signal,
    );
    return new WorkerEngine(connection, model, outline as Outline);
  } catch (error) {
    // The worker may finish a load before it hears of the abort.
    void free(connection, model);
    connection.removeModel(model);
    throw error;
  }
}
