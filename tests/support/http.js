import { once } from 'node:events';
import { createServer } from 'node:http';

/** Serves `routes`, each a function of the response, while the tests around the call run. */
export function serveRoutes(routes) {
  const server = createServer((request, response) => routes[request.url](response));
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => {
    server.closeAllConnections();
    return once(server.close(), 'close');
  });
  return { server, urlOf: (path) => `http://127.0.0.1:${server.address().port}${path}` };
}
