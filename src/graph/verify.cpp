#include "graph/verify.h"

#include "base/error.h"

namespace lanewise {

void verify(const Graph& graph) {
  struct Tally {
    const Value* value = nullptr;
    size_t uses = 0;
  };
  std::vector<Tally> tallies(graph.valueCount());
  const auto define = [&](const Value* value) { tallies.at(value->index).value = value; };
  const auto use = [&](const Value* value, const std::string& user) {
    if (value->isConstant()) define(value);
    Tally& tally = tallies.at(value->index);
    if (tally.value != value) {
      fail(ErrorCode::Internal, "\"", user, "\" uses a value before it exists in\n", print(graph));
    }
    ++tally.uses;
  };
  for (const Port& input : graph.inputs()) define(input.value);
  for (const Node& node : graph.nodes()) {
    for (const Value* input : node.inputs) {
      if (input) use(input, node.name);
    }
    for (const Value* output : node.outputs) define(output);
  }
  for (const Port& output : graph.outputs()) use(output.value, output.name);

  for (const auto [value, uses] : tallies) {
    if (value && value->uses != uses) {
      fail(ErrorCode::Internal, "a value of ", value->info, " miscounts its uses in\n",
           print(graph));
    }
  }
}

std::string print(const Graph& graph) {
  std::string text;
  const auto list = [&](const Values& values) {
    std::string_view separator;
    for (const Value* value : values) {
      text += std::exchange(separator, ", ");
      text += value ? join({"%", value->index}) : "_";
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
