#include "formats/onnx/einsum.h"

#include "base/error.h"

namespace lanewise::onnx {
namespace {

using ops::Term;

/// A letter for each axis. The axes of an ellipsis count down to 1, so they line up from the right.
using Labels = std::string;

constexpr std::string_view kEllipsis = "...";

[[noreturn]] void refuse(std::string_view why) {
  fail(ErrorCode::InvalidModel, "the equation ", why);
}

Labels parseLabels(std::string_view text, size_t ellipsisAxes) {
  Labels labels;
  const size_t ellipsis = text.find(kEllipsis);
  for (size_t at = 0; at < text.size(); ++at) {
    if (at == ellipsis) {
      while (ellipsisAxes > 0) labels += static_cast<char>(ellipsisAxes--);
      at += kEllipsis.size() - 1;
    } else if (std::isalpha(static_cast<unsigned char>(text[at]))) {
      labels += text[at];
    } else {
      refuse(join({"has an unexpected \"", text.substr(at, 1), "\""}));
    }
  }
  return labels;
}

/// Those of `labels` that are in `others`, or those that are not.
Labels filtered(Labels labels, std::string_view others, bool inOthers) {
  std::erase_if(labels, [&](char label) { return others.contains(label) != inOthers; });
  return labels;
}

struct Operand {
  Term value;
  Labels labels;

  Term arranged(const Labels& order) const {
    Axes axes;
    for (const char label : order) axes.push_back(labels.find(label));
    return order == labels ? value : value.transpose(axes);
  }

  Term lengths(const Labels& some) const {
    Term::Integers axes;
    for (const char label : some) axes.push_back(labels.find(label));
    return value.shape().gather(value.with(value.builder().integers(axes)));
  }

  Term count(const Labels& some) const {
    Term product = value.list({1});
    for (const char label : some) product = product * value.dim(labels.find(label));
    return product;
  }

  /// Takes the diagonal of any two axes with one label.
  void dropRepeats() {
    for (size_t second = labels.size(); second-- > 0;) {
      const size_t first = labels.find(labels[second]);
      if (first == second) continue;
      const Term length = value.dim(first);
      const Term square = value.moveAxis(second, -1).moveAxis(first, -1);
      value = square.reshape({square.shape(0, -2), length * length})
                  .slice(-1, 0, Term::kEnd, length + 1)
                  .moveAxis(-1, first);
      labels.erase(second, 1);
    }
  }

  void sumAllBut(const Labels& needed) {
    Term::Integers axes;
    for (const char label : filtered(labels, needed, false)) axes.push_back(labels.find(label));
    if (!axes.empty()) value = value.sum(axes, false);
    labels = filtered(labels, needed, true);
  }
};

/// Sums over the labels that are not `needed` afterwards.
Operand contract(Operand left, Operand right, const Labels& needed) {
  left.sumAllBut(needed + right.labels);
  right.sumAllBut(needed + left.labels);
  const Labels shared = filtered(left.labels, right.labels, true);
  const Labels batch = filtered(shared, needed, true);
  const Labels summed = filtered(shared, needed, false);
  const Labels rows = filtered(left.labels, shared, false);
  const Labels columns = filtered(right.labels, shared, false);
  const auto matrices = [&](const Operand& operand, const Labels& down, const Labels& across) {
    return operand.arranged(batch + down + across)
        .reshape({operand.lengths(batch), operand.count(down), operand.count(across)});
  };
  const Term product = matrices(left, rows, summed).matMul(matrices(right, summed, columns));
  return {product.reshape({product.shape(0, -2), left.lengths(rows), right.lengths(columns)}),
          batch + rows + columns};
}

/// The axes of the ellipsis, then the letters that appear once, in order.
Labels implicitOutput(const Labels& all, size_t ellipsisAxes) {
  Labels labels = parseLabels(kEllipsis, ellipsisAxes);
  for (char letter = 'A'; letter <= 'z'; ++letter) {
    if (std::ranges::count(all, letter) == 1) labels += letter;
  }
  return labels;
}

}  // namespace

Term einsum(std::string_view equation, std::span<const Term> operands) {
  std::string text(equation);
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  std::string_view rest = std::string_view(text).substr(0, arrow);
  if (std::cmp_not_equal(std::ranges::count(rest, ',') + 1, operands.size())) {
    refuse(join({"does not have ", operands.size(), " operands"}));
  }

  std::vector<Operand> factors;
  Labels all;
  std::array<size_t, 256> lastFactorWith{};
  size_t ellipsisAxes = 0;
  for (const Term value : operands) {
    const std::string_view own = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(own.size() + 1, rest.size()));
    const size_t unnamed = value.rank() - std::min(parseLabels(own, 0).size(), value.rank());
    Operand factor{value, parseLabels(own, unnamed)};
    value.ofRank(factor.labels.size());
    ellipsisAxes = std::max(ellipsisAxes, unnamed);
    all += factor.labels;
    for (const uint8_t label : factor.labels) lastFactorWith[label] = factors.size();
    factor.dropRepeats();
    factors.push_back(factor);
  }

  const Labels output = arrow == std::string::npos
                            ? implicitOutput(all, ellipsisAxes)
                            : parseLabels(text.substr(arrow + 2), ellipsisAxes);
  for (const char label : output) {
    if (!all.contains(label) || std::ranges::count(output, label) > 1) {
      refuse("has a letter in its result that is repeated, or in no operand");
    }
  }

  Operand result = factors[0];
  for (size_t next = 1; next < factors.size(); ++next) {
    Labels needed = output;
    for (const char label : result.labels + factors[next].labels) {
      if (lastFactorWith[static_cast<uint8_t>(label)] > next) needed += label;
    }
    result = contract(result, factors[next], needed);
  }
  result.sumAllBut(output);
  return result.arranged(output);
}

}  // namespace lanewise::onnx
