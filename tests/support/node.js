// For what needs a process of its own: its start, its end, its flags or its memory.

import { run } from '../../scripts/process.ts';

/** The Node that launched npm may be too old for relaxed SIMD, and then gets the other binary. */
export const BOTH_NODES = [
  ['the Node that launched npm', process.env.npm_node_execpath ?? process.execPath],
  ["the toolchain's Node", process.execPath],
];

/** Runs the source of a module, which may import `lanewise`, and gives what it printed. */
export const runInNode = (source, { node = process.execPath, flags = [] } = {}) =>
  run(node, [...flags, '--input-type=module', '--eval', source], { output: 'capture' });
