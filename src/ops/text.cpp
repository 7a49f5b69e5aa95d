#include "ops/text.h"

#include <bit>
#include <cwctype>

#include "ops/checks.h"

namespace lanewise::ops {
namespace {

DType requireStrings(Inputs inputs) {
  const DType dtype = commonType(inputs);
  if (dtype != DType::String) fail(ErrorCode::TypeMismatch, "expected strings, got ", dtype);
  return dtype;
}

std::string_view stringAt(const TensorInfo& tensor, size_t index) {
  return reinterpret_cast<const StringHandle*>(tensor.data)[index].view();
}

/// Plans an output whose string `i` is `compose(inputs, i)`. Its text waits in scratch memory
/// until the output adopts it.
void planNewText(Planner& plan, const std::function<std::string(Inputs, size_t)>& compose) {
  const size_t count = plan.outputs[0].size();
  size_t bytes = 0;
  for (size_t index = 0; index < count; ++index) {
    bytes = checkedAdd(bytes, compose(plan.inputs, index).size());
  }
  const Slot text = plan.scratch(bytes, 1);
  plan.add(1, [=](const Frame& frame, Range /*units*/) {
    char* next = frame.at<char>(text);
    for (size_t index = 0; index < count; ++index) {
      const std::string composed = compose(frame.inputs, index);
      frame.at<StringHandle>(Planner::output())[index] = {next, composed.size()};
      next = std::ranges::copy(composed, next).out;
    }
  });
}

void appendUtf8(std::string& text, uint32_t character) {
  const unsigned following = character < 0x80 ? 0 : (std::bit_width(character) - 2) / 5;
  const uint32_t marker = following == 0 ? 0 : 0xff80U >> following;
  text += static_cast<char>(marker | character >> (6 * following));
  for (unsigned left = following; left-- > 0;) {
    text += static_cast<char>(0x80U | (character >> (6 * left) & 0x3fU));
  }
}

/// Removes the first character. Only a model's own constants can be malformed, and then the result
/// is merely some other character.
uint32_t takeUtf8(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const auto ones = static_cast<unsigned>(std::countl_one(lead));
  const std::string_view bytes = text.substr(0, std::clamp(ones, 1U, 4U));
  uint32_t character = lead & (0x7fU >> ones);
  for (const char byte : bytes.substr(1)) {
    character = character << 6U | (static_cast<uint8_t>(byte) & 0x3fU);
  }
  text.remove_prefix(bytes.size());
  return character;
}

}  // namespace

DType StringConcat::inferType(Inputs inputs) const { return requireStrings(inputs); }

void StringConcat::infer(Inputs inputs, Outputs outputs) const {
  outputs[0].setDims(inputs[0].dims);
}

void StringConcat::prepare(Planner& plan) const {
  planNewText(plan, [](Inputs inputs, size_t index) {
    return join({stringAt(inputs[0], index), stringAt(inputs[1], index)});
  });
}

DType ChangeCase::inferType(Inputs inputs) const { return requireStrings(inputs); }

void ChangeCase::infer(Inputs inputs, Outputs outputs) const { outputs[0].setDims(inputs[0].dims); }

std::string ChangeCase::changed(std::string_view text) const {
  std::string result;
  while (!text.empty()) {
    const auto character = static_cast<wint_t>(takeUtf8(text));
    appendUtf8(result, toUpper ? std::towupper(character) : std::towlower(character));
  }
  return result;
}

void ChangeCase::prepare(Planner& plan) const {
  planNewText(plan,
              [this](Inputs inputs, size_t index) { return changed(stringAt(inputs[0], index)); });
}

size_t StringSplit::split(std::string_view text, StringHandle* pieces) const {
  constexpr std::string_view kSpace = " \t\n\v\f\r";
  for (size_t count = 0;;) {
    if (delimiter.empty()) {
      text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
      if (text.empty()) return count;
    }
    size_t end = delimiter.empty() ? text.find_first_of(kSpace) : text.find(delimiter);
    if (std::cmp_equal(count, maxSplits)) end = std::string_view::npos;
    const std::string_view piece = text.substr(0, end);
    if (pieces) pieces[count] = {piece.data(), piece.size()};
    ++count;
    if (end == std::string_view::npos) return count;
    text.remove_prefix(end + delimiter.size());
  }
}

DType StringSplit::inferType(Inputs inputs) const {
  requireStrings(inputs);
  return counts ? DType::Int64 : DType::String;
}

void StringSplit::infer(Inputs inputs, Outputs outputs) const {
  outputs[0].setDims(inputs[0].dims);
  if (counts) return;
  size_t most = 0;
  for (size_t index = 0; inputs[0].data && index < inputs[0].size(); ++index) {
    most = std::max(most, split(stringAt(inputs[0], index), nullptr));
  }
  outputs[0].dims.push_back(inputs[0].data ? Dim(most) : Dim());
}

void StringSplit::prepare(Planner& plan) const {
  const size_t width = plan.outputs[0].size() / plan.inputs[0].size();
  plan.add(plan.inputs[0].size(), [=, this](const Frame& frame, Range strings) {
    for (size_t index = strings.begin; index < strings.end; ++index) {
      const std::string_view text = stringAt(frame.inputs[0], index);
      if (counts) {
        frame.at<int64_t>(Planner::output())[index] = split(text, nullptr);
      } else {
        StringHandle* pieces = frame.at<StringHandle>(Planner::output()) + index * width;
        std::fill(pieces + split(text, pieces), pieces + width, StringHandle{});
      }
    }
  });
}

}  // namespace lanewise::ops
