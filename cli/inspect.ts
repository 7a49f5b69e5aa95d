import {
  type DeclaredValue,
  inspectModel,
  LanewiseError,
  loadModel,
  type ModelContents,
  type Signature,
} from 'lanewise';

import { type Command, parseArguments } from './arguments.ts';
import { FORMAT_NAMES, formatBytes, formatShape, formatTraits } from './format.ts';
import { print, printJson, section } from './terminal.ts';

const HELP = `Usage: lanewise inspect MODEL [--json]

Shows a model's size, inputs, outputs and operators, and whether Lanewise loads it.
A model that is refused is shown too, with the reason, and the exit code is then 1.

Options:
  --json       Print JSON
  -h, --help   Print this`;

interface Report extends Omit<ModelContents, 'inputs' | 'outputs'>, Ports {
  signatures?: Readonly<Record<string, Signature>>;
  /** Why it does not load. */
  error?: Pick<LanewiseError, 'code' | 'message'>;
}

type Ports = Record<'inputs' | 'outputs', readonly DeclaredValue[]>;

/** A loaded model knows more than its file declares, so its word replaces the file's. */
async function examine(source: string): Promise<Report> {
  const contents = await inspectModel(source);
  try {
    await using model = await loadModel(source);
    const { inputs, outputs, signatures } = model;
    return { ...contents, inputs, outputs, signatures };
  } catch (error) {
    if (!(error instanceof LanewiseError)) throw error;
    return { ...contents, error: { code: error.code, message: error.message } };
  }
}

function portLines({ inputs, outputs }: Ports, suffix = ''): string[] {
  const row = (value: DeclaredValue) => [
    value.name,
    value.dtype ?? 'unknown type',
    formatShape(value.shape),
    formatTraits(value),
  ];
  return [
    ...section(`Inputs${suffix}`, inputs.map(row)),
    ...section(`Outputs${suffix}`, outputs.map(row)),
  ];
}

function describe(source: string, report: Report): string[] {
  const { format, bytes, operators, error } = report;
  const signatures = Object.entries(report.signatures ?? {});
  const nodes = operators.reduce((sum, { count }) => sum + count, 0);
  const rows = operators.map(({ name, count, supported }) => [
    String(count),
    name,
    supported ? '' : 'NOT SUPPORTED',
  ]);
  return [
    `${source}: ${FORMAT_NAMES[format]}, ${formatBytes(bytes)}`,
    ...(signatures.length > 0
      ? signatures.flatMap(([name, signature]) => portLines(signature, ` of "${name}"`))
      : portLines(report)),
    ...section(`Operators (${nodes} in all)`, rows, [0]),
    '',
    error ? `Lanewise cannot load it: ${error.message} (${error.code})` : 'Lanewise loads it.',
  ];
}

export const inspect: Command = {
  help: HELP,
  async run(args) {
    const { source, values } = parseArguments(args, { json: { type: 'boolean' } });
    const report = await examine(source);
    if (values.json) printJson(report);
    else print(describe(source, report));
    if (report.error) process.exitCode = 1;
  },
};
