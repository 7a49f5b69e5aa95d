#include <numeric>

#include "base/error.h"
#include "formats/onnx/lowerings.h"
#include "formats/onnx/scope.h"
#include "formats/onnx/scores.h"
#include "formats/onnx/tensor_proto.h"
#include "ops/lookup.h"

// The preprocessing steps and linear models of ai.onnx.ml.
namespace lanewise::onnx {
namespace {

using enum Function;

Term floatInput(const NodeContext& node) { return node[0].cast(DType::Float32); }

/// The index of each element among the keys, or their count.
Term indexAmong(Term keys, Term x) {
  // The lookup compares bits, of which zero and NaN have more than one pattern.
  if (isFloat(x.dtype())) x = x.apply(IsNan).select(x.like(NAN), x + 0);
  return x.then(make<ops::Lookup>(keys.info().tensor()));
}

Term translate(const NodeContext& node, Term keys, Term values) {
  if (keys.fixedDim(0) != values.fixedDim(0)) {
    fail(ErrorCode::InvalidModel, "the keys ", keys.info(), " do not fit the values ",
         values.info());
  }
  const bool isText = values.dtype() == DType::String;
  const bool isReal = isFloat(values.dtype());
  const auto given = tensorOf(node, {"default_tensor", isText   ? "default_string"
                                                       : isReal ? "default_float"
                                                                : "default_int64"});
  Value* fallback = given ? node.graph.constant(*given)
                    : isText
                        ? node.graph.constant(stringTensor({}, std::array{std::string("_Unused")}))
                        : values.like(isReal ? -0.0 : -1);
  return values.concat(node.term(fallback).cast(values.dtype()).reshape({1}), 0)
      .gather(indexAmong(keys, node[0]));
}

/// Maps strings to their numbers, or numbers to their strings.
Term translateEitherWay(const NodeContext& node, Term strings, Term numbers) {
  const bool isText = node[0].dtype() == DType::String;
  return translate(node, isText ? strings : numbers, isText ? numbers : strings);
}

Lowered lowerCategoryMapper(const NodeContext& node) {
  return translateEitherWay(node, constantOf(node, {"cats_strings"}),
                            constantOf(node, {"cats_int64s"}));
}

Lowered lowerLabelEncoder(const NodeContext& node) {
  if (node.find("classes_strings")) {
    Integers numbers(stringsOf(node, "classes_strings").size());
    std::iota(numbers.begin(), numbers.end(), 0);
    return translateEitherWay(node, constantOf(node, {"classes_strings"}),
                              node.term(node.integers(numbers)));
  }
  return translate(
      node, constantOf(node, {"keys_tensor", "keys_strings", "keys_int64s", "keys_floats"}),
      constantOf(node, {"values_tensor", "values_strings", "values_int64s", "values_floats"}));
}

Lowered lowerOneHotEncoder(const NodeContext& node) {
  const Term categories = constantOf(node, {"cats_strings", "cats_int64s"});
  Term index = indexAmong(categories, node[0].cast(categories.dtype()));
  // This fails on an unknown category.
  if (!node.flag("zeros", true)) index = categories.dim(0).iota().gather(index);
  return index.unsqueeze({-1}).equals(categories.dim(0).iota()).cast(DType::Float32);
}

Lowered lowerArrayFeatureExtractor(const NodeContext& node) {
  const Term x = node[0].rank() == 1 ? featureRows(node) : node[0];
  return x.gather(node[1].reshape({-1}), -1);
}

Lowered lowerFeatureVectorizer(const NodeContext& node) {
  Values parts;
  for (const int64_t width : integersOf(node, "inputdimensions")) {
    Term x = node[parts.size()].cast(DType::Float32);
    x = x.rank() == 1 ? x.unsqueeze({0}) : x.reshape({x.dim(0), x.shape(1).product()});
    parts.push_back(x.pad(1, 0, x.list({width}) - x.dim(1)));
  }
  if (parts.empty()) failMissing("inputdimensions");
  return node.concat(parts, 1);
}

Lowered lowerImputer(const NodeContext& node) {
  const Term x = node[0];
  const Term imputed = constantOf(node, {"imputed_value_floats", "imputed_value_int64s"});
  if (!isFloat(x.dtype())) {
    const Term missing = x.list({node.integer("replaced_value_int64", 0)}).cast(x.dtype());
    return x.equals(missing).select(imputed.cast(x.dtype()), x);
  }
  const double missing = node.real("replaced_value_float", 0);
  return (std::isnan(missing) ? x.apply(IsNan) : x.equals(missing))
      .select(imputed.cast(x.dtype()), x);
}

Lowered lowerNormalizer(const NodeContext& node) {
  const Term x = floatInput(node);
  const size_t kind = node.choiceIndex("norm", {"MAX", "L1", "L2"});
  const Term norm = kind == 0   ? x.reduce(ops::Reduction::Max, {-1})
                    : kind == 1 ? x.apply(Abs).sum({-1})
                                : x.square().sum({-1}).sqrt();
  return norm.equals(0).select(x, x / norm);
}

Lowered lowerScaler(const NodeContext& node) {
  const Term x = node[0].widened();
  const auto parameter = [&](std::string_view name) {
    return constantOf(node, {name}).cast(x.dtype());
  };
  return ((x - parameter("offset")) * parameter("scale")).cast(DType::Float32);
}

Term linearScores(const NodeContext& node, size_t targets) {
  const Term weights = constantOf(node, {"coefficients"}).reshape({targets, -1}).transpose({1, 0});
  const Term products = featureRows(node).cast(DType::Float32).matMul(weights);
  return floatsOf(node, "intercepts").empty() ? products
                                              : products + constantOf(node, {"intercepts"});
}

Lowered lowerLinearClassifier(const NodeContext& node) {
  const Term labels = constantOf(node, {"classlabels_strings", "classlabels_ints"});
  const size_t intercepts = floatsOf(node, "intercepts").size();
  return classify(node, linearScores(node, intercepts > 0 ? intercepts : labels.info().size()),
                  labels);
}

Lowered lowerLinearRegressor(const NodeContext& node) {
  return transformScores(node, linearScores(node, toSize(countOf(node, "targets", 1))));
}

/// The scores stay a matrix, and the output that they reach gets the keys.
Lowered lowerZipMap(const NodeContext& node) {
  const Tensor keys =
      constantOf(node, {"classlabels_strings", "classlabels_int64s"}).info().tensor();
  const Term scores =
      node[0].reshape({node[0].rank() > 1 ? node[0].dim(0) : ops::Entry(1), keys.size()});
  node.scope.setMapKeys(scores, keys);
  return scores;
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"ai.onnx.ml.ArrayFeatureExtractor", lowerArrayFeatureExtractor},
    {"ai.onnx.ml.Binarizer",
     [](const NodeContext& node) -> Lowered {
       return (node[0].widened() > node.real("threshold", 0)).cast(node[0].dtype());
     }},
    {"ai.onnx.ml.CategoryMapper", lowerCategoryMapper},
    {"ai.onnx.ml.FeatureVectorizer", lowerFeatureVectorizer},
    {"ai.onnx.ml.Imputer", lowerImputer},
    {"ai.onnx.ml.LabelEncoder", lowerLabelEncoder},
    {"ai.onnx.ml.LinearClassifier", lowerLinearClassifier},
    {"ai.onnx.ml.LinearRegressor", lowerLinearRegressor},
    {"ai.onnx.ml.Normalizer", lowerNormalizer},
    {"ai.onnx.ml.OneHotEncoder", lowerOneHotEncoder},
    {"ai.onnx.ml.Scaler", lowerScaler},
    {"ai.onnx.ml.ZipMap", lowerZipMap},
});

}  // namespace

std::span<const Lowering> machineLearningLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
