// Graphs are written as nested expressions, and flattened to the list of nodes that both model
// formats store:
//
//   buildGraph({ x }, { y: op('Relu', [op('Add', ['x', f32(1)])]) })

/** An operand is an input's name, a constant array, another expression, or null if left out. */
export const op = (type, operands, attributes = {}) =>
  opWithOutputs(1, type, operands, attributes)[0];

export function opWithOutputs(count, type, operands, attributes = {}) {
  const producer = { type, operands, attributes };
  producer.results = Array.from({ length: count }, () => ({ producer }));
  return producer.results;
}

export const node = (type, inputs, outputs, attributes = {}) => ({
  type,
  inputs,
  outputs,
  attributes,
});

/**
 * `inputs` maps names to `{ dtype, shape }`, so feeds serve as their own declarations, and
 * `outputs` maps names to expressions. An expression used twice becomes one node with two users.
 */
export function buildGraph(inputs, outputs) {
  const names = new Map(Object.entries(outputs).map(([name, result]) => [result, name]));
  const visited = new Set();
  const constants = {};
  const nodes = [];

  function nameOf(value) {
    if (!names.has(value)) names.set(value, `value${names.size}`);
    return names.get(value);
  }

  function visit(operand) {
    if (operand === null) return '';
    if (typeof operand === 'string') return operand;
    const { producer } = operand;
    if (!producer) {
      constants[nameOf(operand)] = operand;
    } else if (!visited.has(producer)) {
      visited.add(producer);
      const { type, operands, results, attributes } = producer;
      nodes.push(node(type, operands.map(visit), results.map(nameOf), attributes));
    }
    return nameOf(operand);
  }

  return { inputs, constants, nodes, outputs: Object.values(outputs).map(visit) };
}

/** Declares an input like `value`, with a name of its own for every dimension. */
export const symbolic = ({ dtype, shape }, name) => ({
  dtype,
  shape: shape.map((_, axis) => `${name}_${axis}`),
});

/** Declares a value of floats. A length may also be a name, or null. */
export const float32 = (...shape) => ({ dtype: 'float32', shape });
