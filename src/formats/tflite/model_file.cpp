#include "formats/tflite/model_file.h"

#include "formats/limits.h"
#include "formats/tflite/builtin_names.h"

namespace lanewise::tflite {
namespace {

Buffer readRange(const ByteSource& source, Range range) {
  Buffer bytes(range.size());
  source.read(range.begin, {bytes.data(), bytes.size()});
  return bytes;
}

flatbuffers::Verifier verifierOf(const Buffer& bytes) {
  // The default is too few for a large model. No table is smaller than this, unless it is shared.
  const flatbuffers::Verifier::Options options{.max_tables = bytes.size() / sizeof(int32_t)};
  return flatbuffers::Verifier(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(),
                               options);
}

std::string nameOf(const schema::OperatorCode& code) {
  if (countOf(code.custom_code()) > 0) return code.custom_code()->str();
  const int32_t wanted = std::max<int32_t>(code.narrow_code(), code.wide_code());
  int32_t index = 0;
  for (const auto name : std::views::split(kBuiltinNames, ' ')) {
    if (index++ == wanted && !name.empty()) return {name.begin(), name.end()};
  }
  return join({"builtin ", wanted});
}

Entrance readSignature(const schema::Signature& signature) {
  const auto named = [](const auto* entries) {
    std::vector<NamedTensor> list;
    for (const schema::TensorMap* entry : itemsOf(entries)) {
      list.push_back({flatbuffers::GetString(entry->name()), entry->tensor_index()});
    }
    return list;
  };
  return {flatbuffers::GetString(signature.key()), signature.subgraph_index(),
          named(signature.inputs()), named(signature.outputs())};
}

Entrance impliedSignature(const schema::SubGraph& subgraph) {
  const auto named = [&](const flatbuffers::Vector<int32_t>* indices) {
    std::vector<NamedTensor> list;
    for (const int64_t index : toIntegers(indices)) {
      const schema::Tensor& tensor = itemAt(subgraph.tensors(), index, "tensor");
      list.push_back({flatbuffers::GetString(tensor.name()), index});
    }
    return list;
  };
  return {.inputs = named(subgraph.inputs()), .outputs = named(subgraph.outputs())};
}

}  // namespace

std::vector<size_t> ModelFile::readIndex() {
  const Buffer file = readRange(source, {0, source.size});
  if (auto verifier = verifierOf(file); !schema::VerifyModelBuffer(verifier)) failCutShort();
  const schema::Model& model = *schema::GetModel(file.data());
  const auto offsetOf = [&](const void* part) -> size_t {
    return static_cast<const std::byte*>(part) - file.data();
  };

  for (const auto* code : itemsOf(model.operator_codes())) types_.push_back(nameOf(*code));
  for (const auto* signature : itemsOf(model.signatures())) {
    signatures_.push_back(readSignature(*signature));
  }
  for (const schema::Buffer* buffer : itemsOf(model.buffers())) {
    const bool isInline = countOf(buffer->data()) > 0;
    const uint64_t offset = isInline ? offsetOf(buffer->data()->data()) : buffer->offset();
    const uint64_t size = isInline ? buffer->data()->size() : buffer->size();
    if (offset > source.size || size > source.size - offset) failCutShort();
    buffers_.push_back({static_cast<size_t>(offset), static_cast<size_t>(offset + size)});
  }
  std::vector<size_t> subgraphs;
  size_t nodeCount = 0;
  for (const auto* subgraph : itemsOf(model.subgraphs())) {
    checkNodeCount(nodeCount += countOf(subgraph->operators()));
    subgraphs.push_back(offsetOf(subgraph));
  }
  return subgraphs;
}

// A flatbuffer's references point forwards, and converters put the weights in front of the
// subgraphs. So only what follows them is read again, and the weights take the room that the whole
// file had.
ModelFile::ModelFile(const ByteSource& source) : source(source) {
  const std::vector<size_t> offsets = readIndex();
  checkedIndex(0, offsets.size(), "subgraph");
  const size_t firstSubgraph = std::ranges::min(offsets);
  size_t start = 0;
  for (const Range buffer : buffers_) {
    if (buffer.end <= firstSubgraph) start = std::max(start, buffer.end);
  }
  start -= start % Buffer::kAlignment;
  structure_ = readRange(source, {start, source.size});

  auto verifier = verifierOf(structure_);
  for (const size_t offset : offsets) {
    subgraphs_.push_back(
        reinterpret_cast<const schema::SubGraph*>(structure_.data() + (offset - start)));
    if (!verifier.VerifyTable(subgraphs_.back())) failCutShort();
  }
  if (signatures_.empty()) signatures_.push_back(impliedSignature(subgraph(0)));
}

}  // namespace lanewise::tflite
