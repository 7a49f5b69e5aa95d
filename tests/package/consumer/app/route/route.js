import { run } from '../../job.js';

export async function POST(request) {
  return new Response(await run(await request.text()));
}
