// Where the package's other files are.

import { fileHost, nodeModule } from './host.ts';

const FILES = {
  relaxed: 'lanewise-relaxed.wasm',
  fixed: 'lanewise-fixed.wasm',
  'relaxed-threads': 'lanewise-relaxed-threads.wasm',
  'fixed-threads': 'lanewise-fixed-threads.wasm',
  /** The glue for shared memory, which is also the script of each thread. */
  threads: 'lanewise-threads.js',
  worker: 'lanewise-worker.js',
};

export type AssetUrls = typeof FILES;

function mapUrls(urls: AssetUrls, change: (url: string) => string): AssetUrls {
  const changed = Object.entries(urls).map(([asset, url]) => [asset, change(url)]);
  return Object.fromEntries(changed) as AssetUrls;
}

export function urlsInFolder(folder: string): AssetUrls {
  return mapUrls(FILES, (file) => folder + file);
}

/** A worker has another base, and `import()` yet another, so only whole URLs are handed on. */
export function absoluteUrl(location: string): string {
  if (location.startsWith('file:')) return location;
  const urls = fileHost(location)?.getBuiltinModule('node:url');
  return urls ? urls.pathToFileURL(location).href : new Request(location).url;
}

/** Bundlers copy a file only if its URL is spelled out. Some leave a mere path in its place. */
function spelledOutUrls(): AssetUrls {
  try {
    return {
      relaxed: new URL('./lanewise-relaxed.wasm', import.meta.url).href,
      fixed: new URL('./lanewise-fixed.wasm', import.meta.url).href,
      'relaxed-threads': new URL('./lanewise-relaxed-threads.wasm', import.meta.url).href,
      'fixed-threads': new URL('./lanewise-fixed-threads.wasm', import.meta.url).href,
      threads: new URL('./lanewise-threads.js', import.meta.url).href,
      worker: new URL('./lanewise-worker.js', import.meta.url).href,
    };
  } catch {
    // A bundle that is no module has no URL, so the files are sought beside the page.
    return FILES;
  }
}

/**
 * In a bundle for a server, such as Next.js writes, the copies are where only a browser finds them,
 * or among scripts that count as CommonJS. The installed package serves better, if it is there.
 */
function installedUrls({ worker }: AssetUrls): AssetUrls | undefined {
  const [files, modules] = [nodeModule('node:fs'), nodeModule('node:module')];
  if (!files || !modules || !worker.startsWith('file:')) return undefined;
  if (worker.endsWith(FILES.worker) && files.existsSync(new URL(worker))) return undefined;
  try {
    const manifest = modules.createRequire(absoluteUrl('./')).resolve('lanewise/package.json');
    return urlsInFolder(absoluteUrl(`${manifest}/../dist/`));
  } catch {
    return undefined;
  }
}

let inherited: AssetUrls | undefined;
let overrides: Partial<AssetUrls> = {};

export function assetUrls(): AssetUrls {
  if (inherited) return inherited;
  // Before version 8, Vite's development server moves this script and leaves the files behind.
  const urls = mapUrls(spelledOutUrls(), (url) =>
    absoluteUrl(url).replace('/.vite/deps/', '/lanewise/dist/'),
  );
  return { ...(installedUrls(urls) ?? urls), ...overrides };
}

/** A bundler copies the worker's script as it is, so only its parent knows the files' new names. */
export function inheritAssetUrls(urls: AssetUrls): void {
  inherited = urls;
}

export function overrideAssetUrls(urls: Partial<AssetUrls>): void {
  overrides = urls;
}
