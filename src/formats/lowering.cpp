#include "formats/lowering.h"

#include "base/error.h"

namespace lanewise {

Value* SourceNode::input(size_t index) const {
  Value* value = optionalInput(index);
  if (!value) fail(ErrorCode::InvalidModel, "input ", index, " is missing");
  return value;
}

Values SourceNode::inputsFrom(size_t first) const {
  Values rest;
  for (size_t index = first; index < inputs_.size(); ++index) rest.push_back(input(index));
  return rest;
}

Values SourceNode::variadicInputs() const {
  input(0);
  return inputsFrom(0);
}

Value* SourceNode::combineAll(Function function) const {
  Value* result = input(0);
  for (Value* next : inputsFrom(1)) result = combine(function, result, next);
  return result;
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
