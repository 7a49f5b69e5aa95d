import { abs, cast, type Feeds, max, type Model, sub, Tensor, tensor } from 'lanewise';

import { race } from '../../../bench/harness/race.ts';
import { formatTime } from '../../../cli/format.ts';
import { mapValues, TOLERANCE } from '../../../scripts/models/arrays.ts';
import { bar, byId } from '../dom.ts';
import { messageOf, type Task } from '../tasks.ts';
import { type Arrays, type ModelFiles, type Peer, runOnLanewise } from './peers.ts';

/** The worst difference in any output, relative to the peer's largest value there. */
function difference(ours: Arrays, theirs: Arrays): number {
  const numbers = ({ dtype, data }: Arrays[string]) => cast(tensor(data, { dtype }), 'float64');
  const largest = (x: Tensor): number => Number(max(abs(x)).toArray());
  const differences = Object.entries(theirs).map(([name, expected]) => {
    const actual = ours[name];
    if (actual?.data.length !== expected.data.length) return NaN;
    if (expected.dtype === 'string') {
      return Number(actual.data.some((text, at) => text !== expected.data[at]));
    }
    const distance = largest(sub(numbers(actual), numbers(expected)));
    return distance <= 0 ? 0 : distance / largest(numbers(expected));
  });
  return Math.max(0, ...differences);
}

function describeDifference(relative: number): string {
  if (relative === 0) return 'The outputs are identical.';
  if (Number.isNaN(relative)) {
    return 'The outputs differ in size, or hold values that are not finite.';
  }
  const size = `The outputs differ by up to ${relative.toExponential(1)} of their largest value.`;
  return relative <= TOLERANCE ? size : `${size} Expect that only of a quantised or random model.`;
}

function showRace(peer: Peer, { ours, theirs }: Record<'ours' | 'theirs', number>): void {
  const slower = Math.max(ours, theirs);
  const [winner, loser] = ours <= theirs ? ['Lanewise', peer.name] : [peer.name, 'Lanewise'];
  byId('lanes').replaceChildren(
    bar('Lanewise', formatTime(ours), ours / slower),
    bar(peer.name, formatTime(theirs), theirs / slower),
  );
  const ratio = (slower / Math.min(ours, theirs)).toFixed(1);
  byId('verdict').textContent = `${winner} is ${ratio}× as fast as ${loser} here.`;
}

export async function raceAgainst(
  peer: Peer,
  model: Model,
  files: ModelFiles,
  feeds: Feeds,
  task: Task,
): Promise<void> {
  const arrays = mapValues(feeds, (feed) => {
    if (feed instanceof Tensor) return { dtype: feed.dtype, shape: feed.shape, data: feed.data };
    throw new Error('A race takes only models whose inputs are all plain tensors.');
  });
  const blame = (error: unknown): never => {
    throw new Error(`${peer.name} failed: ${messageOf(error)}`);
  };
  task.report(`Loading ${peer.name}…`);
  const runner = await peer.open(files).catch(blame);
  try {
    task.report('Racing…');
    await model.reset();
    const relative = difference(
      await runOnLanewise(model, arrays, task.signal),
      await runner.run(arrays).catch(blame),
    );
    const times = await race({
      ours() {
        task.signal.throwIfAborted();
        return runOnLanewise(model, arrays);
      },
      theirs: () => runner.run(arrays),
    });
    task.signal.throwIfAborted();
    showRace(peer, times);
    byId('race-note').textContent =
      `One thread each, from arrays to arrays, the best of alternating rounds. ${describeDifference(relative)}`;
  } finally {
    await runner.release();
  }
}
