// Usage: node order-functions.ts FILE.wasm
//
// gzip sees only the last 32 kB, so a binary is 7% smaller when similar functions are neighbours.
// This names the functions of a binary that has no names, such that Binaryen's
// --reorder-functions-by-name puts them in that order.
import { appendFileSync, readFileSync } from 'node:fs';

/** Functions are alike when they share runs of this many bytes. */
const RUN_LENGTH = 6;
/** How many bytes of the functions already placed the next one is compared with. */
const WINDOW_BYTES = 8000;

const HEADER_BYTES = 8;
const SECTIONS = { custom: 0, code: 10 };
const FUNCTION_NAMES = 1;

function readBodies(binary: Buffer): Buffer[] {
  let at = HEADER_BYTES;
  const readNumber = (): number => {
    const byte = binary.readUint8(at++);
    return byte < 0x80 ? byte : byte - 0x80 + 0x80 * readNumber();
  };
  const readSized = (): Buffer => {
    const size = readNumber();
    return binary.subarray(at, (at += size));
  };
  while (readNumber() !== SECTIONS.code) readSized();
  readNumber(); // The size of the section.
  return Array.from({ length: readNumber() }, readSized);
}

interface Body {
  index: number;
  size: number;
  runs: Run[];
  /** How much of it the window holds. */
  overlap: number;
}

interface Run {
  owners: Body[];
  countInWindow: number;
}

function indexRuns(bodies: Buffer[]): Body[] {
  const runs = new Map<string, Run>();
  return bodies.map((bytes, index) => {
    const body: Body = { index, size: bytes.length, runs: [], overlap: 0 };
    for (let end = RUN_LENGTH; end <= bytes.length; end++) {
      const key = bytes.toString('latin1', end - RUN_LENGTH, end);
      const run = runs.get(key) ?? { owners: [], countInWindow: 0 };
      if (run.owners.at(-1) === body) continue;
      runs.set(key, run);
      run.owners.push(body);
      body.runs.push(run);
    }
    return body;
  });
}

function countInWindow(body: Body, change: 1 | -1): void {
  for (const run of body.runs) {
    const wasThere = run.countInWindow > 0;
    run.countInWindow += change;
    if (wasThere && run.countInWindow > 0) continue;
    // A rare run says more: a common one is within gzip's reach anywhere.
    const weight = change / Math.sqrt(run.owners.length);
    for (const owner of run.owners) owner.overlap += weight;
  }
}

/** Each next function is the one that has the largest share of itself in the window. */
function orderBySimilarity(bodies: Body[]): Body[] {
  const share = (body: Body) => body.overlap / (body.runs.length + RUN_LENGTH);
  const ordered: Body[] = [];
  const window: Body[] = [];
  for (let left = bodies; left.length > 0;) {
    const next = left.reduce((best, body) => (share(body) > share(best) ? body : best));
    left = left.filter((body) => body !== next);
    ordered.push(next);
    window.push(next);
    countInWindow(next, 1);
    while (window.slice(1).reduce((bytes, { size }) => bytes + size, 0) > WINDOW_BYTES) {
      for (const oldest of window.splice(0, 1)) countInWindow(oldest, -1);
    }
  }
  return ordered;
}

const encodeNumber = (number: number): number[] =>
  number < 0x80 ? [number] : [0x80 | (number & 0x7f), ...encodeNumber(number >>> 7)];
const sized = (bytes: number[] | Buffer) => [...encodeNumber(bytes.length), ...bytes];

function nameSection(ordered: Body[], importCount: number): Uint8Array {
  const entries = ordered
    .map(({ index }, place) => ({ index, name: String(place).padStart(6, '0') }))
    .sort((a, b) => a.index - b.index)
    .flatMap(({ index, name }) => [
      ...encodeNumber(importCount + index),
      ...sized(Buffer.from(name)),
    ]);
  const names = [FUNCTION_NAMES, ...sized([...encodeNumber(ordered.length), ...entries])];
  return Uint8Array.from([SECTIONS.custom, ...sized([...sized(Buffer.from('name')), ...names])]);
}

const [file = ''] = process.argv.slice(2);
const binary = readFileSync(file);
const imports = WebAssembly.Module.imports(new WebAssembly.Module(binary));
const importCount = imports.filter(({ kind }) => kind === 'function').length;
appendFileSync(file, nameSection(orderBySimilarity(indexRuns(readBodies(binary))), importCount));
