import { parseArgs, type ParseArgsConfig } from 'node:util';

export interface Command {
  help: string;
  run: (args: string[]) => Promise<void>;
}

/** The command was written wrongly, and the model is not to blame. */
export class UsageError extends Error {
  readonly code = 'USAGE';
}

/** The one model that a command is for, and the values of its options. */
export function parseArguments<const Options extends ParseArgsConfig['options']>(
  args: string[],
  options: Options,
) {
  try {
    const { positionals, values } = parseArgs({ args, options, allowPositionals: true });
    const [source, ...others] = positionals;
    if (source !== undefined && others.length === 0) return { source, values };
    throw new Error(`expected one model, got ${positionals.length}`);
  } catch (error) {
    throw new UsageError((error as Error).message.replaceAll('\n', ' '));
  }
}

export function parseCount(option: string, text: string, least = 0): number {
  if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
  throw new UsageError(`--${option}: expected a whole number of ${least} or more, got "${text}"`);
}

/** Reads the NAME=VALUE pairs of an option that may be repeated. A name may itself hold "=". */
export function parsePairs<Value>(
  option: string,
  pairs: readonly string[] | undefined,
  parseValue: (text: string) => Value,
): Map<string, Value> {
  return new Map(
    pairs?.map((pair) => {
      const at = pair.lastIndexOf('=');
      if (at < 0) throw new UsageError(`--${option}: expected NAME=VALUE, got "${pair}"`);
      return [pair.slice(0, at), parseValue(pair.slice(at + 1))];
    }),
  );
}

export function checkNames(option: string, given: Iterable<string>, known: string[]): void {
  for (const name of given) {
    if (known.includes(name)) continue;
    const choices = known.length > 0 ? `only ${known.map((one) => `"${one}"`).join(', ')}` : 'none';
    throw new UsageError(`--${option}: the model has no "${name}"; it has ${choices}`);
  }
}
