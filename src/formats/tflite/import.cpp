#include "formats/tflite/import.h"

#include "formats/tflite/builtin_names.h"
#include "formats/tflite/node_context.h"

namespace lanewise::tflite {
namespace {

template <class Vector>
size_t countOf(const Vector* list) {
  return list ? list->size() : 0;
}

/// The verifier checks offsets, but not the indices that the schema gives meaning to.
template <class Vector>
const auto& itemAt(const Vector* list, int64_t index, std::string_view what) {
  if (index < 0 || std::cmp_greater_equal(index, countOf(list))) {
    fail(ErrorCode::InvalidModel, what, " ", index, " does not exist");
  }
  return *list->Get(static_cast<flatbuffers::uoffset_t>(index));
}

DType toDType(int8_t code) {
  using enum DType;
  switch (code) {
    case 0: return Float32;
    case 1: return Float16;
    case 2: return Int32;
    case 3: return Uint8;
    case 4: return Int64;
    case 6: return Bool;
    case 7: return Int16;
    case 8: return Complex64;
    case 9: return Int8;
    case 10: return Float64;
    case 11: return Complex128;
    case 12: return Uint64;
    case 15: return Uint32;
    case 16: return Uint16;
    case 18: return BFloat16;
    default:
      fail(ErrorCode::Unsupported, "tensor type ", code,
           " is not supported: there are no strings, resources, variants or 4-bit integers");
  }
}

std::string nameOf(const schema::OperatorCode& code) {
  if (code.custom_code()) return code.custom_code()->str();
  const int32_t wanted = std::max<int32_t>(code.narrow_code(), code.wide_code());
  int32_t index = 0;
  for (const auto name : std::views::split(kBuiltinNames, ' ')) {
    if (index++ == wanted && !name.empty()) return {name.begin(), name.end()};
  }
  return join({"builtin ", wanted});
}

const Lowering* loweringOf(std::string_view type) {
  return findLowering({arithmeticLowerings(), movementLowerings(), imageLowerings()}, type);
}

class Importer {
 public:
  Importer(const ByteSource& source, const schema::Model& model, const std::byte* fileStart)
      : source_(source),
        model_(model),
        fileStart_(fileStart),
        signature_(countOf(model.signatures()) > 0 ? model.signatures()->Get(0) : nullptr),
        subgraph_(
            itemAt(model.subgraphs(), signature_ ? signature_->subgraph_index() : 0, "subgraph")),
        values_(countOf(subgraph_.tensors())) {}

  Graph run() && {
    checkSupport();
    for (const auto& [name, index] :
         ports(subgraph_.inputs(), signature_ ? signature_->inputs() : nullptr)) {
      define(index, graph_.addInput({name, nullptr, declaredShape(index)}, typeOf(index)));
    }
    for (size_t index = 0; index < countOf(subgraph_.operators()); ++index) {
      lower(*subgraph_.operators()->Get(index));
    }
    for (const auto& [name, index] :
         ports(subgraph_.outputs(), signature_ ? signature_->outputs() : nullptr)) {
      graph_.addOutput({name, valueOf(index)});
    }
    return std::move(graph_);
  }

 private:
  using TensorMaps = flatbuffers::Vector<flatbuffers::Offset<schema::TensorMap>>;

  const schema::Tensor& tensorAt(int64_t index) const {
    return itemAt(subgraph_.tensors(), index, "tensor");
  }

  std::string tensorName(int64_t index) const {
    return flatbuffers::GetString(tensorAt(index).name());
  }

  std::string typeName(const schema::Operator& op) const {
    return nameOf(itemAt(model_.operator_codes(), op.opcode_index(), "operator code"));
  }

  void checkSupport() const {
    std::set<std::string> missing;
    for (size_t index = 0; index < countOf(subgraph_.operators()); ++index) {
      std::string type = typeName(*subgraph_.operators()->Get(index));
      if (!loweringOf(type)) missing.insert(std::move(type));
    }
    refuseMissingOperators(missing);
  }

  /// Names and tensor indices. A signature has the better names.
  std::vector<std::pair<std::string, int64_t>> ports(const flatbuffers::Vector<int32_t>* indices,
                                                     const TensorMaps* named) const {
    std::vector<std::pair<std::string, int64_t>> list;
    if (named) {
      for (const auto* entry : *named) {
        list.emplace_back(flatbuffers::GetString(entry->name()), entry->tensor_index());
      }
    } else {
      for (const int64_t index : toIntegers(indices)) list.emplace_back(tensorName(index), index);
    }
    return list;
  }

  DType typeOf(int64_t index) const {
    const schema::Tensor& tensor = tensorAt(index);
    const DType dtype = toDType(tensor.type());
    const auto refuse = [&](std::string_view kind) {
      fail(ErrorCode::Unsupported, "tensor \"", tensorName(index), "\" is ", kind,
           ", which is not supported");
    };
    if (isInteger(dtype) && tensor.quantization() && countOf(tensor.quantization()->scale()) > 0) {
      refuse("quantised");
    }
    if (tensor.sparsity()) refuse("sparse");
    if (tensor.is_variable()) refuse("a variable");
    return dtype;
  }

  std::vector<DeclaredDim> declaredShape(int64_t index) const {
    const schema::Tensor& tensor = tensorAt(index);
    const bool isDynamic = countOf(tensor.shape_signature()) > 0;
    std::vector<DeclaredDim> dims;
    for (const int64_t length : toIntegers(isDynamic ? tensor.shape_signature() : tensor.shape())) {
      dims.push_back({length < 0 ? Dim() : length});
    }
    return dims;
  }

  Range bytesOf(const schema::Buffer& buffer) const {
    if (const auto* data = buffer.data()) {
      const size_t offset = reinterpret_cast<const std::byte*>(data->data()) - fileStart_;
      return {offset, offset + data->size()};
    }
    if (buffer.offset() > source_.size || buffer.size() > source_.size - buffer.offset())
      failCutShort();
    return {static_cast<size_t>(buffer.offset()),
            static_cast<size_t>(buffer.offset() + buffer.size())};
  }

  void define(int64_t index, Value* value) {
    const std::string name = tensorName(index);
    if (std::exchange(values_[static_cast<size_t>(index)], value)) {
      fail(ErrorCode::InvalidModel, "tensor \"", name, "\" is defined twice");
    }
  }

  /// A tensor that nothing has defined yet is a constant.
  Value* valueOf(int64_t index) {
    const schema::Tensor& tensor = tensorAt(index);
    Value*& value = values_[static_cast<size_t>(index)];
    if (value) return value;
    const DType dtype = typeOf(index);
    Shape shape;
    for (const int64_t length : toIntegers(tensor.shape()))
      shape.push_back(checkedDimension(length));
    const Range bytes = bytesOf(itemAt(model_.buffers(), tensor.buffer(), "buffer"));
    return value = withContext(
               [&] { return join({"tensor \"", tensorName(index), "\""}); },
               [&] { return graph_.constant(readTensor(source_, bytes, dtype, shape)); });
  }

  void lower(const schema::Operator& op) {
    const std::string type = typeName(op);
    const std::vector<int64_t> outputs = toIntegers(op.outputs());
    if (outputs.empty()) fail(ErrorCode::InvalidModel, "an operator ", type, " has no outputs");
    const std::string name = tensorName(outputs[0]);
    graph_.nameNodes(name);
    const auto lowerIt = [&] {
      Values inputs;
      for (const int64_t index : toIntegers(op.inputs())) {
        inputs.push_back(index == -1 ? nullptr : valueOf(index));
      }
      const Lowered results = loweringOf(type)->lower({graph_, inputs, op, typeOf(outputs[0])});
      for (size_t at = 0; at < outputs.size(); ++at) define(outputs[at], results.output(at));
    };
    withContext([&] { return nodeLabel(name, type); }, lowerIt);
  }

  const ByteSource& source_;
  const schema::Model& model_;
  const std::byte* fileStart_;
  const schema::Signature* signature_;
  const schema::SubGraph& subgraph_;
  Graph graph_;
  /// By tensor index.
  Values values_;
};

}  // namespace

Graph importModel(const ByteSource& source) {
  const Buffer file(source.size);
  source.read(0, {file.data(), file.size()});
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(file.data()), file.size());
  if (!schema::VerifyModelBuffer(verifier)) failCutShort();
  return Importer(source, *schema::GetModel(file.data()), file.data()).run();
}

}  // namespace lanewise::tflite
