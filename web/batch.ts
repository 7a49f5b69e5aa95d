// One run for several requests: join their feeds, and hand each its own rows of the results.

import { checked, core, passArguments } from './boundary.ts';
import type { Handle } from './core.ts';
import { tensor } from './create.ts';
import { LanewiseError, show } from './errors.ts';
import type { BatchPlan } from './model-core.ts';
import { concat, split } from './operators/shaping.ts';
import { Elements } from './residency.ts';
import { byOutput, type Signature } from './signature.ts';
import { Tensor } from './tensor.ts';

/** @internal */
export type Tensors = Record<string, Tensor>;

/** @internal An axis for each input or output in order. Null is for one that all rows share. */
export type Axes = readonly (number | null)[];

/** @internal Requests that agree in all but their rows. Apart from the tensors, it is plain data. */
export interface Batch {
  requests: readonly Tensors[];
  /** Of each request. */
  rows: readonly number[];
  /** The same for all batches whose dtypes, other dimensions and shared inputs agree. */
  key: string;
  inputAxes: Axes;
  /** Set where the user vouches for the axes. */
  outputAxes?: Axes;
}

/** @internal One of the graphs of a model in the core. */
export interface Callable {
  index: number;
  signature: Signature;
}

/** No input of a model can have this name, which is not valid Unicode. */
const OWNERS = '\ud800';
const MOST_KEPT_PLANS = 1024;

const keptPlans = new WeakMap<Callable, Map<string, BatchPlan>>();

function column(list: readonly Tensors[], name: string): [Tensor, ...Tensor[]] {
  return list.map((tensors) => tensors[name]) as [Tensor, ...Tensor[]];
}

/** Asks the core whether a run on this many rows equals as many runs on one. */
function planFor(model: Handle, callable: Callable, batch: Batch, rows: number): BatchPlan {
  const plans = keptPlans.get(callable) ?? new Map<string, BatchPlan>();
  const key = `${rows} ${batch.key}`;
  const kept = plans.get(key);
  if (kept) return kept;

  const samples = callable.signature.inputs.map(({ name }) =>
    Tensor.elementsOf(batch.requests[0]?.[name]),
  );
  const plan = Elements.lend(samples, (handles) => {
    const inputs = handles.flatMap((handle, index) => [handle, batch.inputAxes[index] ?? -1]);
    passArguments([handles.length, ...inputs]);
    return checked(core().planBatch(model, callable.index, rows));
  });
  if (plans.size === MOST_KEPT_PLANS) plans.clear();
  keptPlans.set(callable, plans.set(key, plan));
  return plan;
}

function deal(name: string, joined: Tensor, axis: number | null, batch: Batch): Tensor[] {
  if (axis === null) return batch.rows.map(() => joined.clone());
  const total = batch.rows.reduce((sum, rows) => sum + rows);
  const perRow = (joined.shape[axis] ?? NaN) / total;
  if (!Number.isInteger(perRow)) {
    throw new LanewiseError(
      'SHAPE_MISMATCH',
      `output ${show(name)}: axis ${axis} of ${show(joined.shape)} does not hold ${total} rows`,
    );
  }
  const sizes = batch.rows.map((rows) => rows * perRow);
  return split(joined, sizes, axis);
}

/** @internal Gives the results of each request, or why they must run one by one. */
export async function runBatch(
  model: Handle,
  callable: Callable,
  batch: Batch,
  run: (callable: Callable, feeds: Tensors) => Promise<Tensors>,
): Promise<Tensors[] | string> {
  const { inputs, outputs } = callable.signature;
  const owners = batch.rows.flatMap((rows, request) => Array<number>(rows).fill(request));
  // A request of several rows equals its part of the batch if both equal their single rows.
  const plan = planFor(model, callable, batch, owners.length);
  const others = [...new Set(batch.rows)].filter((rows) => rows > 1);
  for (const each of [plan, ...others.map((rows) => planFor(model, callable, batch, rows))]) {
    if (each.obstacle && !(batch.outputAxes && each.mayOverride)) return each.obstacle;
    if (!batch.outputAxes && String(each.outputAxes) !== String(plan.outputAxes)) {
      return 'the batch axes of the outputs change with the count of rows';
    }
  }

  const made: Tensor[] = [];
  const temporary = (value: Tensor): Tensor => (made.push(value), value);
  try {
    const feeds = Object.fromEntries(
      inputs.map(({ name }, index) => {
        const parts = column(batch.requests, name);
        const axis = batch.inputAxes[index] ?? null;
        return [name, axis === null ? parts[0] : temporary(concat(parts, axis))];
      }),
    );
    let chosen = callable;
    if (plan.index !== callable.index) {
      feeds[OWNERS] = temporary(tensor(Int32Array.from(owners)));
      const port = { name: OWNERS, dtype: 'int32', shape: null } as const;
      chosen = { index: plan.index, signature: { inputs: [...inputs, port], outputs } };
    }
    const results = await run(chosen, feeds);
    made.push(...Object.values(results));

    const axes = plan.outputAxes ?? batch.outputAxes ?? [];
    const dealt = outputs.map(({ name }, index) =>
      deal(name, column([results], name)[0], axes[index] ?? null, batch),
    );
    return batch.rows.map((_, request) =>
      byOutput(callable.signature, dealt.map((parts) => parts[request]) as Tensor[]),
    );
  } finally {
    for (const value of made) value.dispose();
  }
}
