import {
  type Feeds,
  init,
  LanewiseError,
  loadModel,
  type Model,
  runtimeInfo,
  Tensor,
} from 'lanewise';

import {
  checkNames,
  type Command,
  parseArguments,
  parseCount,
  parsePairs,
  UsageError,
} from './arguments.ts';
import { formatBytes, formatShape, formatShare, formatTime } from './format.ts';
import { measure, timed } from './measure.ts';
import { type Choices, freeDimensions, sampleFeeds } from './sample-feeds.ts';
import { print, printJson, section } from './terminal.ts';

const HELP = `Usage: lanewise bench MODEL [options]

Loads a model, runs it on made-up inputs, and shows the times by operator and by node.

Options:
  --dim NAME=N         The length of a free dimension. One with no name is INPUT:AXIS
  --shape INPUT=AxBxC  The whole shape of an input
  --fill INPUT=VALUE   One number for every element of an input
  --signature NAME     The signature to run (default: the first)
  --threads N          How many threads compute (default: one for each core, up to 4)
  --runs N             How many runs to time (default: about a second's worth)
  --nodes N            How many of the slowest nodes to list (default: 15; JSON has all)
  --json               Print JSON
  -h, --help           Print this

--dim, --shape and --fill may be repeated.`;

function parseNumber(text: string): number {
  if (text.trim() !== '' && !Number.isNaN(Number(text))) return Number(text);
  throw new UsageError(`--fill: expected a number, got "${text}"`);
}

function parseShape(text: string): number[] {
  return text === '' ? [] : text.split(/[x,]/).map((length) => parseCount('shape', length));
}

function parseSettings(args: string[]) {
  const [one, many] = [{ type: 'string' }, { type: 'string', multiple: true }] as const;
  const { source, values } = parseArguments(args, {
    dim: many,
    shape: many,
    fill: many,
    signature: one,
    threads: one,
    runs: one,
    nodes: one,
    json: { type: 'boolean' },
  });
  const [threads, runs, nodes = 15] = (['threads', 'runs', 'nodes'] as const).map((option) =>
    values[option] === undefined ? undefined : parseCount(option, values[option], 1),
  );
  const choices: Required<Choices> = {
    dimensions: parsePairs('dim', values.dim, (text) => parseCount('dim', text)),
    shapes: parsePairs('shape', values.shape, parseShape),
    fills: parsePairs('fill', values.fill, parseNumber),
  };
  return { source, choices, threads, runs, nodes, signature: values.signature, json: values.json };
}

type Settings = ReturnType<typeof parseSettings>;

function makeFeeds(model: Model, { signature, choices }: Settings): Feeds {
  checkNames(
    'signature',
    signature === undefined ? [] : [signature],
    Object.keys(model.signatures),
  );
  const { inputs } = signature === undefined ? model : (model.signatures[signature] ?? model);
  const names = inputs.map(({ name }) => name);
  checkNames('dim', choices.dimensions.keys(), [...freeDimensions(inputs).keys()]);
  checkNames('shape', choices.shapes.keys(), names);
  checkNames('fill', choices.fills.keys(), names);
  return sampleFeeds(inputs, choices);
}

async function benchmark(settings: Settings) {
  const { source, threads, runs, signature } = settings;
  const [, start] = await timed(() => init({ threads }));
  const [loaded, load] = await timed(() => loadModel(source));
  await using model = loaded;
  const feeds = makeFeeds(model, settings);
  const inputs = Object.entries(feeds).flatMap(([name, feed]) =>
    (feed instanceof Tensor ? [feed] : (feed ?? [])).map(({ dtype, shape }) => ({
      name,
      dtype,
      shape,
    })),
  );
  const measured = await measure(model, feeds, { runs, signature }).catch((error: unknown) => {
    if (!(error instanceof LanewiseError)) throw error;
    const shapes = inputs.map(({ name, shape }) => `${name} ${formatShape(shape)}`).join(', ');
    const advice = `It was fed ${shapes}; --dim, --shape and --fill change that`;
    throw new LanewiseError(error.code, `${error.message}. ${advice}`);
  });
  const milliseconds = { start, load, ...measured.milliseconds };
  return { runtime: runtimeInfo(), inputs, ...measured, milliseconds };
}

function describe({ source, nodes }: Settings, report: Awaited<ReturnType<typeof benchmark>>) {
  const { runtime, inputs, milliseconds, runs, operators, steps } = report;
  const slowest = steps.toSorted((a, b) => b.milliseconds - a.milliseconds).slice(0, nodes);
  const times = [
    ['Starting Lanewise', formatTime(milliseconds.start)],
    ['Loading the model', formatTime(milliseconds.load)],
    ['First run', formatTime(milliseconds.first)],
    [`Median of ${runs}`, formatTime(milliseconds.median)],
    ['Fastest', formatTime(milliseconds.fastest)],
  ];
  const operatorRows = operators.map((time) => [
    formatTime(time.milliseconds),
    formatShare(time.share),
    time.operator,
    `x${time.steps}`,
  ]);
  const nodeRows = slowest.map(({ milliseconds, flops, operator, shape, name }) => [
    formatTime(milliseconds),
    flops > 0 && milliseconds > 0 ? `${(flops / milliseconds / 1e6).toFixed(1)} GFLOP/s` : '',
    operator,
    formatShape(shape),
    name,
  ]);
  const threads = runtime.threads === 1 ? '1 thread' : `${runtime.threads} threads`;
  return [
    `${source}: ${runtime.simd} SIMD, ${threads}, ${formatBytes(runtime.heapBytes)} of wasm memory`,
    ...section(
      'Inputs',
      inputs.map(({ name, dtype, shape }) => [name, dtype, formatShape(shape)]),
    ),
    ...section('Times', times, [1]),
    ...section('By operator', operatorRows, [0, 1]),
    ...section(`By node (the slowest ${slowest.length} of ${steps.length})`, nodeRows, [0, 1]),
  ];
}

export const bench: Command = {
  help: HELP,
  async run(args) {
    const settings = parseSettings(args);
    const report = await benchmark(settings);
    if (settings.json) printJson(report);
    else print(describe(settings, report));
  },
};
