#!/usr/bin/env node
import { createRequire } from 'node:module';

import { LanewiseError } from 'lanewise';

import { type Command, UsageError } from './arguments.ts';
import { bench } from './bench.ts';
import { inspect } from './inspect.ts';
import { print, printable, printJson } from './terminal.ts';

const COMMANDS: Record<string, Command> = { inspect, bench };

const HELP = `Usage: lanewise COMMAND MODEL [options]

Commands:
  inspect   Show a model's inputs, outputs, operators, size and anything unsupported
  bench     Time a model's load and its runs, and show where the time goes

MODEL is the path or URL of an .onnx or .tflite file.
"lanewise COMMAND --help" lists the options, and "lanewise --version" gives the version.`;

const asksForHelp = (argument: string): boolean => argument === '--help' || argument === '-h';

async function main([name = '', ...args]: string[]): Promise<void> {
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (name === '--version') {
    const manifest = createRequire(import.meta.url)('lanewise/package.json') as { version: string };
    print([manifest.version]);
  } else if ([name, ...args].some(asksForHelp)) {
    print((command?.help ?? HELP).split('\n'));
  } else if (command) {
    await command.run(args);
  } else {
    throw new UsageError(`expected the command "inspect" or "bench", got "${name}"`);
  }
}

const args = process.argv.slice(2);
try {
  await main(args);
} catch (error) {
  const isKnown = error instanceof LanewiseError || error instanceof UsageError;
  const { code, message } = isKnown ? error : { code: 'INTERNAL', message: String(error) };
  if (args.includes('--json')) printJson({ error: { code, message } });
  console.error(printable(`lanewise: ${message} (${code})`));
  if (code === 'USAGE') console.error('Add --help to see the usage.');
  process.exitCode = code === 'USAGE' ? 2 : 1;
}
