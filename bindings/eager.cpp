#include "runtime/eager.h"

#include <deque>

#include "boundary.h"
#include "kernels/convert.h"
#include "ops/table.h"

namespace lanewise::bindings {
namespace {

/// How an input crosses. `web/operators/call.ts` has the same list.
enum class InputForm : uint8_t {
  Absent,
  /// Then its handle.
  Tensor,
  /// Then a list of numbers, which make an int64 vector.
  Integers,
  /// Then a dtype and a number.
  Scalar,
};

/// The lists of a call. They keep their capacity for the next, and nothing else.
struct Lists {
  std::deque<Tensor> literals;
  std::vector<const Tensor*> inputs;
  std::vector<Tensor> results;
};
Lists lists;

const Tensor* literal(DType dtype, const Shape& shape, const double* numbers) {
  const Tensor& tensor = lists.literals.emplace_back(dtype, shape);
  kernels::convert(DType::Float64, numbers, dtype, tensor.bytes().data(), tensor.size());
  return &tensor;
}

const Tensor* readInput(Arguments& arguments) {
  switch (static_cast<InputForm>(arguments.count())) {
    case InputForm::Absent: return nullptr;
    case InputForm::Tensor: return &arguments.tensor();
    case InputForm::Integers: {
      const auto numbers = arguments.list();
      return literal(DType::Int64, {numbers.size()}, numbers.data());
    }
    case InputForm::Scalar: {
      const auto dtype = static_cast<DType>(arguments.count());
      const double number = arguments.number();
      return literal(dtype, {}, &number);
    }
  }
  std::unreachable();
}

size_t findOperator(const emscripten::val& name) {
  return ops::findOperator(std::string_view(bytesOf(name)));
}

/// Arguments: the list of attributes, the count of inputs, and each input.
Handle runOperator(size_t row, size_t outputCount) {
  lists.literals.clear();
  lists.inputs.clear();
  lists.results.clear();
  Arguments arguments;
  const auto attributes = arguments.list();
  for (size_t left = arguments.count(); left > 0; --left) {
    lists.inputs.push_back(readInput(arguments));
  }
  runEagerly({row, attributes, lists.inputs, outputCount}, lists.results);
  return sendTensors(lists.results);
}

}  // namespace

EMSCRIPTEN_BINDINGS(eager) {
  expose<findOperator>("findOperator");
  expose<runOperator>("runOperator");
}

}  // namespace lanewise::bindings
