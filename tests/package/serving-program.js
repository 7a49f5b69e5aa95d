import { spawn } from 'node:child_process';
import { once } from 'node:events';

import { ENV } from './install.js';

/** Runs a server in the project for the length of `action`, which gets the origin that it prints. */
export async function withProgram(project, [program, ...args], action) {
  const stdio = ['pipe', 'pipe', 'inherit'];
  const server = spawn(program, args, { cwd: project.folder, env: ENV, stdio });
  const ended = once(server, 'exit');
  try {
    const origin = await new Promise((resolve, reject) => {
      let printed = '';
      server.stdout.on('data', (text) => {
        const address = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec((printed += text));
        if (address) resolve(address[0]);
      });
      ended.then(() => reject(new Error(`${program} ended after printing:\n${printed}`)), reject);
    });
    return await action(origin);
  } finally {
    server.kill('SIGKILL');
    await ended;
  }
}
