// The inputs and outputs of a model, and how values named after them cross to the core and back.

import { fromCore, type Quantization } from './annotations.ts';
import { checked, core, receiveTensors } from './boundary.ts';
import type { Handle } from './core.ts';
import type { DType } from './dtype.ts';
import { invalidArgument, LanewiseError, show } from './errors.ts';
import type { CorePort, CoreSignature } from './model-core.ts';
import { Elements } from './residency.ts';
import { Tensor } from './tensor.ts';

/** An input or output of a model. Of a sequence, `dtype` and `shape` describe each tensor. */
export interface ValueInfo {
  readonly name: string;
  readonly dtype: DType;
  /** A dimension that can vary is its name, or null. The whole is null if even the rank can. */
  readonly shape: readonly (number | string | null)[] | null;
  readonly quantization?: Quantization;
  /** Its value is an array of tensors. */
  readonly sequence?: true;
  /** Its value may be null. */
  readonly optional?: true;
  /** Its value is an array with one map from these keys to scores for each row of `shape`. */
  readonly keys?: readonly (string | number)[];
}

/** One way to call a model. */
export interface Signature {
  readonly inputs: readonly ValueInfo[];
  readonly outputs: readonly ValueInfo[];
}

export type Feed = Tensor | readonly Tensor[] | null;
export type Feeds = Readonly<Record<string, Feed>>;
export type Result = Tensor | Tensor[] | Map<string | number, number>[] | null;

/** @internal Whether its value is always one tensor. */
export function isPlainTensor({ sequence, optional, keys }: ValueInfo): boolean {
  return !(sequence ?? optional ?? keys);
}

/** Values are keyed by name, so a name that a file repeats gets a suffix. */
function describePorts(ports: CorePort[]): readonly ValueInfo[] {
  const declared = new Set(ports.map(({ name }) => name));
  const repeats = new Map<string, number>();
  const distinct = (name: string): string => {
    let count = repeats.get(name) ?? 0;
    while (count > 0 && declared.has(`${name}_${count}`)) count++;
    repeats.set(name, count + 1);
    return count === 0 ? name : `${name}_${count}`;
  };
  return ports.map(({ annotations, ...port }) => {
    const info = { ...port, name: distinct(port.name) };
    const quantization = annotations && fromCore(annotations).quantization;
    return quantization ? { ...info, quantization } : info;
  });
}

/** @internal */
export function describeSignature({ inputs, outputs }: CoreSignature): Signature {
  return { inputs: describePorts(inputs), outputs: describePorts(outputs) };
}

function refuseInput(name: string, problem: string): never {
  throw new LanewiseError('INVALID_INPUT', `input ${show(name)}${problem}`);
}

/** @internal The entries of `record` in the order of the inputs. */
export function byInput(
  { inputs }: Signature,
  record: Readonly<Record<string, unknown>>,
): unknown[] {
  if (Object(record) !== record) {
    invalidArgument(`expected an object keyed by input name, got ${show(record)}`);
  }
  const names = inputs.map(({ name }) => name);
  const refuse = (name: string, problem: string): never =>
    refuseInput(name, ` is ${problem}; the model takes ${show(names)}`);
  const known = new Set(names);
  for (const name of Object.keys(record)) if (!known.has(name)) refuse(name, 'unknown');
  return inputs.map(({ name, optional }) => {
    if (Object.hasOwn(record, name)) return record[name];
    return optional ? null : refuse(name, 'missing');
  });
}

/** @internal */
export function byOutput<Item>({ outputs }: Signature, items: Item[]): Record<string, Item> {
  return Object.fromEntries(outputs.map(({ name }, index) => [name, items[index] as Item]));
}

function elementsOf({ name, sequence, optional }: ValueInfo, feed: unknown): Elements[] | null {
  if (optional && (feed ?? null) === null) return null;
  if (sequence && !Array.isArray(feed)) {
    refuseInput(name, `: expected an array of tensors, got ${show(feed)}`);
  }
  return Array.from(sequence ? (feed as unknown[]) : [feed], (item) => {
    if (!(item instanceof Tensor)) {
      refuseInput(name, `: expected a tensor from tensor(), got ${show(item)}`);
    }
    const found = Tensor.elementsOf(item);
    if (!found.isDisposed) return found;
    throw new LanewiseError('DISPOSED', `input ${show(name)} has been disposed`);
  });
}

/** @internal Each input with its feed, which is of the right kind and has not been disposed. */
export function checkFeeds(signature: Signature, feeds: Feeds): { input: ValueInfo; feed: Feed }[] {
  const given = byInput(signature, feeds);
  return signature.inputs.map((input, index) => ({
    input,
    feed: elementsOf(input, given[index]) && (given[index] as Feed),
  }));
}

/** @internal Feeds that no later write or `dispose()` of the caller's affects. */
export interface HeldFeeds {
  /** To be released after the run. */
  handles: Handle[];
  /** The arguments of `startRun`. */
  numbers: number[];
}

/** @internal */
export function holdFeeds(signature: Signature, feeds: Feeds): HeldFeeds {
  const given = byInput(signature, feeds);
  const lists = signature.inputs.map((input, index) => elementsOf(input, given[index]));
  const all: Elements[] = [];
  for (const list of lists) for (const elements of list ?? []) all.push(elements);
  const handles: Handle[] = [];
  try {
    Elements.lend(all, (lent) => {
      for (const handle of lent) handles.push(checked(core().shareTensor(handle)));
    });
  } catch (error) {
    for (const handle of handles) core().releaseTensor(handle);
    throw error;
  }
  const numbers = [lists.length];
  for (const list of lists) numbers.push(list?.length ?? -1);
  return { handles, numbers: numbers.concat(handles) };
}

function toMaps(scores: Tensor, keys: readonly (string | number)[]): Result {
  const rows = scores.toArray() as number[][];
  return rows.map((row) => new Map(keys.map((key, column) => [key, row[column] ?? NaN])));
}

/** @internal Ends a run that has taken its last step. */
export function collectResults(model: Handle, signature: Signature): Record<string, Result> {
  const { outputs } = signature;
  const isPlain = outputs.every(isPlainTensor);
  const counts: number[] = [];
  const tensors = receiveTensors(core().finishRun(model, isPlain ? null : counts)).map(
    Tensor.adopt,
  );
  if (isPlain) return byOutput(signature, tensors);

  const results = outputs.map(({ sequence, keys }, index) => {
    const count = counts[index] ?? -1;
    if (count < 0) return null;
    const items = tensors.splice(0, count);
    if (sequence) return items;
    const [only = null] = items;
    return only && keys ? toMaps(only, keys) : only;
  });
  return byOutput(signature, results);
}
