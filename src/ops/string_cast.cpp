#include "ops/string_cast.h"

#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "kernels/convert.h"

// The floats go through the C library, because <charconv>'s tables would outweigh every kernel.
namespace lanewise::ops {
namespace {

using Text = std::array<char, 32>;

std::string_view formatFloat(DType dtype, const std::byte* element, Text& text) {
  double value = 0;
  kernels::convert(dtype, element, DType::Float64, &value, 1);
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-INF" : "INF";
  // Enough digits for the whole part keep 100 from becoming 1e+02.
  const double magnitude = std::fabs(value);
  int digits = magnitude >= 1 && magnitude < 1e16 ? static_cast<int>(std::log10(magnitude)) + 1 : 1;
  for (;; ++digits) {
    std::snprintf(text.data(), text.size(), "%.*g", digits, value);
    const double read = std::strtod(text.data(), nullptr);
    if (dtype == DType::Float64 ? read == value : static_cast<float>(read) == value) {
      return text.data();
    }
  }
}

std::string_view format(DType dtype, const std::byte* element, Text& text) {
  if (isFloat(dtype)) return formatFloat(dtype, element, text);
  int64_t value = 0;
  kernels::convert(dtype, element, DType::Int64, &value, 1);
  std::snprintf(text.data(), text.size(), dtype == DType::Uint64 ? "%llu" : "%lld", value);
  return text.data();
}

/// Keeps all 64 bits, which a double would not.
template <class T>
bool parseInteger(std::string_view text, DType dtype, std::byte* element) {
  T value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return false;
  kernels::convert(DType::Int64, &value, dtype, element, 1);
  return true;
}

void parse(const std::string& text, DType dtype, std::byte* element) {
  if (isInteger(dtype) && (parseInteger<int64_t>(text, dtype, element) ||
                           parseInteger<uint64_t>(text, dtype, element))) {
    return;
  }
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || end != text.data() + text.size()) {
    fail(ErrorCode::InvalidArgument, "\"", text.substr(0, 80), "\" is not a number");
  }
  kernels::convert(DType::Float64, &value, dtype, element, 1);
}

}  // namespace

void planFormatting(Planner& plan) {
  const DType dtype = plan.inputs[0].dtype;
  const Slot texts = plan.scratch(plan.inputs[0].size(), sizeof(Text));
  plan.add(plan.inputs[0].size(), [=](const Frame& frame, Range range) {
    for (size_t at = range.begin; at < range.end; ++at) {
      const std::string_view text =
          format(dtype, frame.inputs[0].data + at * sizeOf(dtype), frame.at<Text>(texts)[at]);
      frame.at<StringHandle>(Planner::output())[at] = {text.data(), text.size()};
    }
  });
}

void planParsing(Planner& plan) {
  const DType dtype = plan.outputs[0].dtype;
  plan.add(plan.inputs[0].size(), [=](const Frame& frame, Range range) {
    for (size_t at = range.begin; at < range.end; ++at) {
      parse(std::string(frame.at<StringHandle>(Planner::input(0))[at].view()), dtype,
            frame.outputs[0].data + at * sizeOf(dtype));
    }
  });
}

}  // namespace lanewise::ops
