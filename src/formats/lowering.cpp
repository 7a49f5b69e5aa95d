#include "formats/lowering.h"

#include "base/error.h"

namespace lanewise {

Value* SourceNode::input(size_t index) const {
  Value* value = optionalInput(index);
  if (!value) fail(ErrorCode::InvalidModel, "input ", index, " is missing");
  return value;
}

Values SourceNode::variadicInputs() const {
  for (size_t index = 0; index < std::max(inputs_.size(), size_t{1}); ++index) input(index);
  return inputs_;
}

size_t SourceNode::rankOf(size_t inputIndex) const {
  const TensorInfo& info = input(inputIndex)->info;
  if (!info.ranked) {
    fail(ErrorCode::Unsupported, "the rank of input ", inputIndex,
         " must be known at load; declare the shapes of the model's inputs");
  }
  return info.rank();
}

Value* Lowered::output(size_t index) const {
  if (index >= size()) fail(ErrorCode::InvalidModel, "it has no output ", index);
  return (*this)[index];
}

void refuseMissingOperators(const std::set<std::string>& missing) {
  if (missing.empty()) return;
  fail(ErrorCode::Unsupported, "the model uses operators that are not supported: ", missing);
}

}  // namespace lanewise
