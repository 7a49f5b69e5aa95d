export type ErrorCode =
  | 'INVALID_ARGUMENT'
  | 'INVALID_INPUT'
  | 'INVALID_MODEL'
  | 'SHAPE_MISMATCH'
  | 'TYPE_MISMATCH'
  | 'OUT_OF_RANGE'
  | 'UNSUPPORTED'
  | 'LIMIT_EXCEEDED'
  | 'OUT_OF_MEMORY'
  | 'LOAD_FAILED'
  | 'WORKER_FAILED'
  | 'DISPOSED'
  | 'NOT_INITIALIZED'
  | 'INTERNAL';

/** Every failure of Lanewise. Match on `code`: messages are for people, and may change. */
export class LanewiseError extends Error {
  override readonly name = 'LanewiseError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** @internal */
export function invalidArgument(message: string): never {
  throw new LanewiseError('INVALID_ARGUMENT', message);
}

/** @internal The built-in type of a value. Unlike `instanceof`, it holds across realms. */
export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/** @internal A value as an error message shows it. */
export function show(value: unknown): string {
  if (Array.isArray(value)) {
    const shown = value.slice(0, 16).map((item) => (Array.isArray(item) ? '[…]' : show(item)));
    return `[${shown.join(', ')}${value.length > shown.length ? ', …' : ''}]`;
  }
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 80));
  return Object(value) === value ? tagOf(value) : String(value);
}

/** @internal A caught error, whose message now starts with the function that the user called. */
export function renamed(error: unknown, name: string): unknown {
  return error instanceof LanewiseError
    ? new LanewiseError(error.code, `${name}: ${error.message}`)
    : error;
}
