#include "graph/verify.h"

#include "base/error.h"

namespace lanewise {

void verify(const Graph& graph) {
  std::unordered_map<const Value*, size_t> uses;
  const auto use = [&](const Value* value, const std::string& user) {
    if (!value->isConstant() && !uses.contains(value)) {
      fail(ErrorCode::Internal, "\"", user, "\" uses a value before it exists in\n", print(graph));
    }
    ++uses[value];
  };
  for (const Port& input : graph.inputs()) uses[input.value] = 0;
  for (const Node& node : graph.nodes()) {
    for (const Value* input : node.inputs) {
      if (input) use(input, node.name);
    }
    for (const Value* output : node.outputs) uses[output] = 0;
  }
  for (const Port& output : graph.outputs()) use(output.value, output.name);

  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): any miscount will do
  for (const auto& [value, count] : uses) {
    if (value->uses != count) {
      fail(ErrorCode::Internal, "a value of ", value->info, " miscounts its uses in\n",
           print(graph));
    }
  }
}

std::string print(const Graph& graph) {
  std::unordered_map<const Value*, size_t> numbers;
  std::string text;
  const auto list = [&](const Values& values) {
    std::string_view separator;
    for (const Value* value : values) {
      text += std::exchange(separator, ", ");
      text += value ? join({"%", numbers.try_emplace(value, numbers.size()).first->second}) : "_";
    }
  };
  for (const Node& node : graph.nodes()) {
    list(node.outputs);
    text += join({" = ", node.op->traits().name, "("});
    list(node.inputs);
    text += join({"): ", node.outputs[0]->info, "\n"});
  }
  return text;
}

}  // namespace lanewise
