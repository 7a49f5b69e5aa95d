#include "formats/tflite/variables.h"

#include "formats/tflite/tensors.h"

namespace lanewise::tflite {
namespace {

std::string nameOf(const schema::Operator& handle) {
  const auto* options = handle.options_as_VarHandle();
  if (!options) fail(ErrorCode::InvalidModel, "a VAR_HANDLE names no variable");
  return join({flatbuffers::GetString(options->container()), "/",
               flatbuffers::GetString(options->shared_name())});
}

}  // namespace

Variables::Variables(const ModelFile& file) {
  for (const schema::SubGraph* subgraph : file.subgraphs()) {
    for (const schema::Tensor* tensor : itemsOf(subgraph->tensors())) {
      if (!tensor->is_variable()) continue;
      slotsByTensor_.try_emplace(tensor, count());
      declarations_.push_back(tensor);
    }
    findResources(file, *subgraph);
  }
}

void Variables::findResources(const ModelFile& file, const schema::SubGraph& subgraph) {
  std::vector<const schema::Operator*> handles(countOf(subgraph.tensors()));
  const auto tensorIndex = [&](const flatbuffers::Vector<int32_t>* operands, size_t at) {
    return checkedIndex(operands->Get(checkedIndex(at, countOf(operands), "operand")),
                        handles.size(), "tensor");
  };
  for (const schema::Operator* op : itemsOf(subgraph.operators())) {
    const std::string& type = file.typeOf(*op);
    if (type == "VAR_HANDLE") handles[tensorIndex(op->outputs(), 0)] = op;
    const bool reads = type == "READ_VARIABLE";
    if (!reads && type != "ASSIGN_VARIABLE") continue;
    const schema::Operator* handle = handles[tensorIndex(op->inputs(), 0)];
    if (!handle) continue;

    const schema::Tensor* value = subgraph.tensors()->Get(reads ? tensorIndex(op->outputs(), 0)
                                                                : tensorIndex(op->inputs(), 1));
    const size_t slot = slotsByName_.try_emplace(nameOf(*handle), count()).first->second;
    if (slot == count()) declarations_.push_back(value);
    // Only a read shows which dimensions may change.
    if (reads) declarations_[slot] = value;
  }
}

Tensor Variables::zeros(size_t slot) const {
  const schema::Tensor& tensor = declaration(slot);
  const Tensor filled(dtypeOf(tensor), shapeOf(tensor));
  const auto quantization = quantizationOf(tensor);
  const int64_t zero =
      quantization && sizeOf(filled.dtype()) == 1 ? quantization->zeroPoints[0] : 0;
  std::ranges::fill(filled.bytes(), static_cast<std::byte>(zero));
  return filled;
}

size_t Variables::slotOf(const schema::Operator& handle) const {
  const auto found = slotsByName_.find(nameOf(handle));
  return found == slotsByName_.end() ? count() : found->second;
}

}  // namespace lanewise::tflite
