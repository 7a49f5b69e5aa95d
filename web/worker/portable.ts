// Turns the sources of a load into ones that a message can carry, and that mean the same there.

import { joinPieces } from '../download.ts';
import { tagOf } from '../errors.ts';
import { fileHost, nodeModule } from '../host.ts';
import { type LoadJob, type Oversight, reportBytes } from '../local-load.ts';
import { locationOf, type ModelSource, readBytes } from '../source.ts';

/** The worker would resolve a relative URL against its own script. */
function absolute(location: string): string {
  if (fileHost(location)) return location;
  try {
    return new Request(location).url;
  } catch {
    // The worker's fetch fails in the same way, and says why.
    return location;
  }
}

/** @internal The worker reads locations and blobs itself. The rest it gets as bytes of its own. */
export async function toPortableJob(
  job: LoadJob,
  oversight: Oversight,
): Promise<{ job: LoadJob; transfer: ArrayBuffer[] }> {
  const { signal } = oversight;
  const transfer: ArrayBuffer[] = [];
  const toPortable = async (source: ModelSource, file?: string): Promise<ModelSource> => {
    const location = locationOf(source);
    if (location !== undefined) return absolute(location);
    // Node cannot send a blob that stands for a file.
    if (['Blob', 'File'].includes(tagOf(source)) && !nodeModule('node:worker_threads')) {
      return source;
    }
    const bytes = await readBytes(source, { signal, onBytes: reportBytes(oversight, file) });
    const isCallers = ArrayBuffer.isView(source) || bytes.buffer === source;
    const owned = isCallers ? await joinPieces([bytes], signal) : bytes;
    transfer.push(owned.buffer as ArrayBuffer);
    return owned;
  };

  const source = await toPortable(job.source);
  const files: [string, ModelSource][] = [];
  for (const [file, given] of Object.entries(job.externalData)) {
    files.push([file, await toPortable(given, file)]);
  }
  const origin = job.origin && absolute(job.origin);
  return { job: { ...job, source, origin, externalData: Object.fromEntries(files) }, transfer };
}
