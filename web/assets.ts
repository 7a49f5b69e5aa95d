// Where the package's other files are.

/** Bundlers copy a file only if its URL is spelled out. */
function ownUrls() {
  return {
    relaxed: new URL('./lanewise-relaxed.wasm', import.meta.url).href,
    fixed: new URL('./lanewise-fixed.wasm', import.meta.url).href,
    'relaxed-threads': new URL('./lanewise-relaxed-threads.wasm', import.meta.url).href,
    'fixed-threads': new URL('./lanewise-fixed-threads.wasm', import.meta.url).href,
    /** The glue for shared memory, which is also the script of each thread. */
    threads: new URL('./lanewise-threads.js', import.meta.url).href,
    worker: new URL('./lanewise-worker.js', import.meta.url).href,
  };
}

export type AssetUrls = ReturnType<typeof ownUrls>;

let inherited: AssetUrls | undefined;

export function assetUrls(): AssetUrls {
  return inherited ?? ownUrls();
}

/** A bundler copies the worker's script as it is, so only its parent knows the files' new names. */
export function inheritAssetUrls(urls: AssetUrls): void {
  inherited = urls;
}
