import { Builder } from 'flatbuffers';

const SCALAR_BYTES = { Int8: 1, Int16: 2, Int32: 4, Int64: 8, Float32: 4 };
const BYTES_ALIGNMENT = 16;

const isScalar = (type) => typeof type === 'string' && type in SCALAR_BYTES;

const toScalar = (type, value) => (type === 'Int64' ? BigInt(value) : Number(value));

function writeVector(builder, type, values) {
  const [kind, items] = isScalar(type)
    ? [type, values.map((value) => toScalar(type, value))]
    : ['Offset', values.map((value) => writeObject(builder, type, value))];
  const itemBytes = SCALAR_BYTES[kind] ?? 4;
  builder.startVector(itemBytes, items.length, itemBytes);
  for (const item of items.toReversed()) builder[`add${kind}`](item);
  return builder.endVector();
}

/** Returns the builder's name for the field's kind, and the value to store. */
function prepareField(builder, type, value) {
  if (type.enumNames) return ['Int8', type.enumNames.indexOf(value)];
  return isScalar(type)
    ? [type, toScalar(type, value)]
    : ['Offset', writeObject(builder, type, value)];
}

function writeTable(builder, table, record) {
  // A table's children are written before it. A union's type is a function of the record.
  const fields = Object.entries(table).map(([name, type]) => {
    if (record[name] === undefined) return undefined;
    return prepareField(builder, typeof type === 'function' ? type(record) : type, record[name]);
  });
  builder.startObject(fields.length);
  fields.forEach((field, id) => field && builder[`addField${field[0]}`](id, field[1], null));
  return builder.endObject();
}

function writeObject(builder, type, value) {
  if (type === 'string') return builder.createString(value);
  if (type === 'bytes') {
    builder.prep(BYTES_ALIGNMENT, value.length);
    return builder.createByteVector(value);
  }
  return Array.isArray(type)
    ? writeVector(builder, type[0], value)
    : writeTable(builder, type, value);
}

/** Serialises a plain record by a schema written as in tflite-schema.js. */
export function encodeFlatbuffer(table, record, fileIdentifier) {
  const builder = new Builder();
  builder.finish(writeTable(builder, table, record), fileIdentifier);
  return builder.asUint8Array().slice();
}
