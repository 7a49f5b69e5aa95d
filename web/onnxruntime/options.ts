import type { LoadOptions, ModelSource } from '../index.ts';
import { refuse, reject } from './errors.ts';

/** Options that are not listed only tune ONNX Runtime. They are accepted, and have no effect. */
export interface SessionOptions {
  /** Files of weights. A string is both the name in the model and where to find the file. */
  externalData?: readonly (string | { path: string; data: ModelSource })[];
  /** Lengths for named dimensions, which the session's metadata then shows. */
  freeDimensionOverrides?: Readonly<Record<string, number>>;
  extra?: Readonly<Record<string, unknown>>;
  [tuning: string]: unknown;
}

export interface RunOptions {
  terminate?: boolean;
  [tuning: string]: unknown;
}

/** The switches in `extra` that ask for other arithmetic than the model's. */
const INEXACT_SWITCHES = [
  'session.set_denormal_as_zero',
  'optimization.enable_gelu_approximation',
  'mlas.enable_gemm_fastmath_arm64_bfloat16',
];

/** The dotted names of the switches that are on. ONNX Runtime takes them nested or flat. */
function switchesOn(settings: object, prefix = ''): string[] {
  return Object.entries(settings).flatMap(([key, value]: [string, unknown]) => {
    if (typeof value === 'object' && value) return switchesOn(value, `${prefix}${key}.`);
    return Number(value) === 1 ? [prefix + key] : [];
  });
}

/** @internal */
export function checkObject<Value>(value: Value, name: string): Value {
  const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isObject ? value : reject(`${name}: expected an object, got ${String(value)}`);
}

/** @internal */
export function toLoadOptions(options: SessionOptions): LoadOptions {
  const { externalData = [], extra = {}, optimizedModelFilePath } = checkObject(options, 'options');
  if (optimizedModelFilePath) refuse('optimizedModelFilePath', 'Lanewise writes no models');
  const inexact = switchesOn(extra).find((name) => INEXACT_SWITCHES.includes(name));
  if (inexact) refuse(`extra.${inexact}`, 'Lanewise computes what the model says');
  const files = externalData.map((file) =>
    typeof file === 'string' ? ([file, file] as const) : ([file.path, file.data] as const),
  );
  return { externalData: Object.fromEntries(files) };
}

/** @internal */
export function checkRunOptions(options: RunOptions): void {
  if (checkObject(options, 'options').terminate) {
    refuse('terminate', 'to stop a run, give a signal to run() of the "lanewise" entry');
  }
}
