// The messages between a thread and the worker that holds its models.

import type { AssetUrls } from '../assets.ts';
import type { Engine } from '../engine.ts';
import { type ErrorCode, LanewiseError } from '../errors.ts';
import type { InitOptions } from '../instance.ts';
import type { LoadProgress } from '../load.ts';
import type { LoadJob } from '../local-load.ts';

/** @internal */
export type Method = Exclude<keyof Engine, 'outline'>;

/** @internal What is asked of a model. The caller numbers the models. */
export type Task =
  | { model: number; method: 'load'; job: LoadJob; reportsProgress: boolean }
  | { model: number; method: Method; args: unknown };

/** @internal Each `call` gets one `result` or `failure` with its id, even if it is aborted. */
export type Request =
  | { kind: 'start'; assets: AssetUrls; options: InitOptions }
  | { kind: 'call'; id: number; task: Task; canAbort: boolean }
  | { kind: 'abort'; id: number };

/** @internal */
export type Reply =
  | { kind: 'progress'; id: number; progress: LoadProgress }
  | { kind: 'result'; id: number; value: unknown }
  | { kind: 'failure'; id: number; failure: Failure };

/** A message keeps the class of the platform's errors, but not of ours. */
type Failure = { code: ErrorCode; message: string; cause: unknown } | { thrown: unknown };

/** @internal */
export function packError(error: unknown): Failure {
  if (!(error instanceof LanewiseError)) return { thrown: error };
  return { code: error.code, message: error.message, cause: error.cause };
}

/** @internal */
export function unpackError(failure: Failure): unknown {
  if ('thrown' in failure) return failure.thrown;
  const { code, message, cause } = failure;
  return new LanewiseError(code, message, cause === undefined ? undefined : { cause });
}
