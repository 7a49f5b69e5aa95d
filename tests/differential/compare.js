// Compares random graphs with a reference, in every way that Lanewise can run them.

import { bytesOf, mapValues, valuesOf } from '../support/arrays.js';
import { DOTS, startHostile, startInstance, withRunner } from '../support/instances.js';
import { RandomGraph } from './graphs.js';

/** `npm run test:long` sets these. */
const COUNT = Number(process.env.LANEWISE_SEEDS ?? 200);
const FIRST_SEED = Number(process.env.LANEWISE_FIRST_SEED ?? 0);
const GRAPHS_PER_TEST = 100;

/** A float may be off by this much of the largest value that went into it. */
const TOLERANCES = { float64: 1e-10, float32: 1e-4, float16: 2 ** -9 };

const relaxed = await startInstance({ simd: 'relaxed', sharedMemory: false });
const fixed = await startInstance({ simd: 'fixed', sharedMemory: false });
const threaded = [
  await startInstance({ simd: 'relaxed', threads: 3 }),
  await startInstance({ simd: 'fixed', threads: 2 }),
];
const hostile = await startHostile();

/** Feeds of other lengths leave plans and an arena behind, whether or not the graph suits them. */
async function runAtOtherShapes(run, { inputs, feeds, random }) {
  const resize = random.pick([
    (length) => length + 1,
    (length) => length + 3,
    (length) => Math.ceil(length / 3),
  ]);
  const others = mapValues(inputs, ({ dtype, shape }, name) =>
    random.typed(
      dtype,
      shape.map((length, axis) => length ?? resize(feeds[name].shape[axis])),
    ),
  );
  await run(others).catch((error) => {
    if (!['SHAPE_MISMATCH', 'OUT_OF_RANGE', 'INVALID_ARGUMENT'].includes(error.code)) throw error;
  });
}

/** The outputs of each way of running, by its name. */
async function runEveryWay(graph, seed) {
  const file = graph.file();
  const runOnce = (lanewise, options, bytes = file) =>
    withRunner(lanewise, bytes, (run) => run(graph.feeds), options);
  hostile.core().setDots(...DOTS[seed % DOTS.length]);
  const runs = {
    relaxed: await runOnce(relaxed),
    fixed: await runOnce(fixed),
    'without passes': await runOnce(seed % 2 ? relaxed : fixed, { optimize: false }),
    'on threads': await runOnce(threaded[seed % 2]),
    'on a hostile host': await withRunner(hostile, file, async (run) => {
      if (graph.isDynamic) await runAtOtherShapes(run, graph);
      return run(graph.feeds);
    }),
  };
  if (Object.values(graph.pins).some(({ pin }) => pin === 'rounded')) {
    const fewer = await runOnce(relaxed, {}, graph.file({ showsRounded: false }));
    runs['with fewer outputs'] = { ...runs.relaxed, ...fewer };
  }
  return runs;
}

const numbersOf = (value) => (value.dtype === 'float16' ? valuesOf(value) : value.data);

/** How far each value of the graph may be from `expected`. */
function allowances(graph, expected) {
  const largest = new Map();
  return mapValues(graph.values, (value, name) => {
    if (!(value.dtype in TOLERANCES)) return value.pin === 'rounded' ? 1 : 0;
    const own = numbersOf(expected[name] ?? value).reduce(
      (most, each) => Math.max(most, Math.abs(each)),
      0,
    );
    // Quantised sources are within a few units of zero.
    const inherited = value.sources.map((source) => largest.get(source) ?? 1);
    largest.set(value, Math.max(own, ...inherited));
    const { dtype } = value.sources.find((source) => source.dtype === 'float16') ?? value;
    return TOLERANCES[dtype] * largest.get(value);
  });
}

function findDifference(actual, expected, allowed) {
  const [got, wanted] = [actual, expected].map(({ dtype, shape }) => `${dtype} [${shape}]`);
  if (got !== wanted) return `is ${got}, expected ${wanted}`;
  const [values, truths] = [numbersOf(actual), numbersOf(expected)];
  const isClose = (value, at) =>
    value === truths[at] || (value - truths[at] <= allowed && truths[at] - value <= allowed);
  const at = values.findIndex((value, index) => !isClose(value, index));
  return at < 0 ? undefined : `[${at}] is ${values[at]}, expected ${truths[at]} ± ${allowed}`;
}

async function compare(graph, seed, runReference) {
  const runs = Object.entries(await runEveryWay(graph, seed));
  // Ways that agree on all the pins share one run of the reference.
  const pinsOf = (outputs) =>
    Buffer.concat(Object.keys(graph.pins).map((name) => bytesOf(outputs[name])));
  const groups = [
    ...Map.groupBy(runs, ([, outputs]) => pinsOf(outputs).toString('latin1')).values(),
  ];
  const steps = groups.map(([[, outputs]]) => ({ feeds: graph.referenceFeeds(outputs) }));
  const references = await runReference(graph.referenceFile(), steps);

  const allowed = allowances(graph, references[0]);
  const differences = groups.flatMap((group, index) =>
    group.flatMap(([way, outputs]) =>
      Object.entries(outputs).flatMap(([name, actual]) => {
        const difference = findDifference(actual, references[index][name], allowed[name]);
        return difference ? `${way}: ${name} ${difference}` : [];
      }),
    ),
  );
  if (differences.length > 0) throw new Error(differences.join('\n'));
}

/** Registers the tests. `runReference(file, steps)` gives the outputs for each `{ feeds }`. */
export function testRandomGraphs(format, runReference) {
  test('the instances have their threads', () => {
    expect(threaded.map((lanewise) => lanewise.runtimeInfo().threads)).toEqual([3, 2]);
  });

  for (let first = FIRST_SEED; first < FIRST_SEED + COUNT; first += GRAPHS_PER_TEST) {
    const end = Math.min(first + GRAPHS_PER_TEST, FIRST_SEED + COUNT);
    test(`the graphs of seeds ${first} to ${end - 1} agree with the reference`, async () => {
      const failures = [];
      for (let seed = first; seed < end; seed++) {
        const graph = new RandomGraph(format, seed);
        await compare(graph, seed, runReference).catch((error) => {
          failures.push(`Seed ${seed}: ${error.message ?? error}\n${graph}`);
        });
      }
      if (failures.length > 0) throw new Error(failures.join('\n\n'));
    });
  }
}
