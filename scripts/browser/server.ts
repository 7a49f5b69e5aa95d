import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.wasm': 'application/wasm',
};

export const ISOLATION_HEADERS = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

export interface ServerOptions {
  isolated?: boolean;
  /** Sent with every file. */
  headers?: Record<string, string>;
}

export interface FileServer {
  origin: string;
  /** A URL at which a page also runs this module script, and the text that is posted to it. */
  withScript: (page: string, script: string) => { url: string; posted: Promise<string> };
  close: () => Promise<void>;
}

interface ScriptedPage {
  script: string;
  receive: (text: Promise<string>) => void;
}

/**
 * Serves a folder on a free loopback port. Only an `isolated` page has a fine-grained
 * `performance.now()` and shared memory.
 */
export async function serveFolder(
  folder: string,
  { isolated = false, headers: extra = {} }: ServerOptions = {},
): Promise<FileServer> {
  const appended = new Map<string | undefined, ScriptedPage>();
  const server = createServer((request, response) => {
    const scripted = appended.get(request.url);
    if (scripted && request.method === 'POST') {
      scripted.receive(text(request).finally(() => response.end()));
      return;
    }
    // Parsing resolves "..", and the path is not decoded afterwards, so it stays in the folder.
    const path = join(folder, new URL(`http://localhost/.${request.url ?? ''}`).pathname);
    const headers = {
      'Content-Type': CONTENT_TYPES[extname(path)] ?? 'application/octet-stream',
      ...(isolated && ISOLATION_HEADERS),
      ...extra,
    };
    readFile(path).then(
      (body) => {
        response.writeHead(200, headers).end(scripted ? String(body) + scripted.script : body);
      },
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    withScript: (page, script) => {
      const url = `${page}?${appended.size}`;
      const posted = new Promise<string>((receive) => {
        appended.set(url, { script: `<script type="module">${script}</script>`, receive });
      });
      return { url: origin + url, posted };
    },
    close: async () => {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
