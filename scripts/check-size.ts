import { readFile } from 'node:fs/promises';
import { gzipSync } from 'node:zlib';

import { fromRoot } from './paths.ts';
import { ScriptError } from './process.ts';

const LIMIT_KB = 500;

/** The files that each kind of page downloads. */
type Pages = Record<string, string[]>;

const inFolder = (folder: string, ...files: string[]) => files.map((file) => `${folder}/${file}`);

function ownPages(simd: string): Pages {
  const plain = inFolder('dist', 'index.js', `lanewise-${simd}.wasm`);
  const shared = inFolder(
    'dist',
    'index.js',
    'lanewise-threads.js',
    `lanewise-${simd}-threads.wasm`,
  );
  const extras = inFolder('dist', 'lanewise-worker.js', 'onnxruntime/index.js');
  return {
    [`${simd} SIMD`]: plain,
    [`${simd} SIMD, isolated`]: shared,
    [`${simd} SIMD, isolated, with every script`]: [...shared, ...extras],
  };
}

/** What each peer loads for its WebAssembly back end. */
const PEER_PAGES: Pages = {
  'onnxruntime-web': inFolder(
    'node_modules/onnxruntime-web/dist',
    'ort.wasm.bundle.min.mjs',
    'ort-wasm-simd-threaded.wasm',
  ),
  'LiteRT.js': inFolder(
    'node_modules/@litertjs/core',
    'dist/index.js',
    'wasm/litert_wasm_internal.js',
    'wasm/litert_wasm_internal.wasm',
  ),
};

async function gzippedKb(files: string[]): Promise<number> {
  let bytes = 0;
  for (const file of files) bytes += gzipSync(await readFile(fromRoot(file)), { level: 9 }).length;
  return bytes / 1000;
}

function measure(pages: Pages) {
  const rows = Object.entries(pages).map(async ([page, files]) => {
    const scripts = await gzippedKb(files.filter((file) => !file.endsWith('.wasm')));
    const binary = await gzippedKb(files.filter((file) => file.endsWith('.wasm')));
    return { page, scripts, binary, total: scripts + binary };
  });
  return Promise.all(rows);
}

/** Prints what a page downloads, beside the peers, and fails past the limit. */
export async function checkSize(): Promise<void> {
  const ours = await measure({ ...ownPages('relaxed'), ...ownPages('fixed') });
  for (const { page, scripts, binary, total } of [...ours, ...(await measure(PEER_PAGES))]) {
    const sum = `${scripts.toFixed(1)} of JavaScript + ${binary.toFixed(1)} of wasm`;
    console.error(`${total.toFixed(1).padStart(7)} kB gzipped  ${page} (${sum})`);
  }
  const tooLarge = ours.filter(({ total }) => total > LIMIT_KB).map(({ page }) => page);
  if (tooLarge.length > 0) throw new ScriptError(`Past ${LIMIT_KB} kB: ${tooLarge.join('; ')}.`);
}
