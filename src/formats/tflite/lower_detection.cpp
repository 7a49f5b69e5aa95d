// The operators that choose among an object detector's boxes. Their outputs have a fixed length,
// with zeros after the boxes that were kept.

// The other setting needs a part of FlatBuffers that is not in its headers.
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#include <flatbuffers/flexbuffers.h>

#include "formats/tflite/lowerings.h"
#include "ops/non_max_suppression.h"
#include "ops/top_k.h"

namespace lanewise::tflite {
namespace {

struct Kept {
  /// For each box that may have been kept, its class and its index.
  Term classes;
  Term boxes;
  /// How many were, as a list of one.
  Term count;

  /// The rows of `x` that are for a kept box, and then zeros up to `length`.
  Term padded(Term x, ops::Entry length) const {
    return (x.indicesAlong(0) < count).select(x, 0).pad(0, 0, x.list({length}) - x.dim(0));
  }
};

/// Of boxes [n, 4] with scores [classes, n]. `limits` are the operator's further inputs.
Kept suppress(Term boxes, Term scores, bool atThreshold, const Values& limits) {
  Values inputs{boxes.unsqueeze({0}), scores.unsqueeze({0})};
  inputs.append_range(limits);
  const Values results = boxes.builder().graph.add(
      make<ops::NonMaxSuppression>({.suppressesAtThreshold = atThreshold}), inputs, 2);
  const Term rows = boxes.with(results[0]);
  return {rows.at(1, 1), rows.at(1, 2), boxes.with(results[1])};
}

template <bool GivesScores>
Lowered nonMaxSuppression(const NodeContext& node) {
  if (GivesScores && node[5].info().numbers() != std::vector{0.0}) {
    fail(ErrorCode::Unsupported, "soft suppression is not supported; sigma must be a constant 0");
  }
  const Kept kept = suppress(node[0], node[1].unsqueeze({0}), true, {node[2], node[3], node[4]});
  Values outputs{kept.padded(kept.boxes, node[2]).cast(DType::Int32)};
  if (GivesScores) outputs.push_back(kept.padded(node[1].gather(kept.boxes), node[2]));
  outputs.push_back(kept.count.reshape({}).cast(DType::Int32));
  return outputs;
}

/// Custom options that are a FlexBuffers map.
class Settings {
 public:
  explicit Settings(const flatbuffers::Vector<uint8_t>& bytes)
      : bytes_(bytes.begin(), bytes.end()) {
    if (bytes_.empty() || !flexbuffers::VerifyBuffer(bytes_.data(), bytes_.size())) failCutShort();
  }

  double number(const char* key, std::optional<double> otherwise = std::nullopt) const {
    const flexbuffers::Reference value = flexbuffers::GetRoot(bytes_).AsMap()[key];
    if (value.IsNumeric() || value.IsBool()) return value.AsDouble();
    if (!otherwise) fail(ErrorCode::InvalidModel, "its option ", key, " is missing");
    return *otherwise;
  }

  int64_t count(const char* key, std::optional<double> otherwise = std::nullopt) const {
    const double value = number(key, otherwise);
    if (value >= 1 && value <= INT32_MAX) return static_cast<int64_t>(value);
    fail(ErrorCode::InvalidModel, "its option ", key, " must be positive");
  }

 private:
  /// A copy, because the verifier wants it aligned.
  std::vector<uint8_t> bytes_;
};

/// From offsets against anchors, both [y, x, height, width] about the centre, to two corners.
Term decodeBoxes(Term offsets, Term anchors, const Settings& settings) {
  const auto scaled = [&](int64_t first, const char* vertical, const char* horizontal) {
    const std::array scales{static_cast<float>(settings.number(vertical)),
                            static_cast<float>(settings.number(horizontal))};
    return offsets.slice(1, first, first + 2) /
           offsets.with(offsets.builder().graph.constant(Tensor::vectorOf(scales)));
  };
  const Term sizes = anchors.slice(1, 2, 4);
  const Term centres = scaled(0, "y_scale", "x_scale") * sizes + anchors.slice(1, 0, 2);
  const Term halves = scaled(2, "h_scale", "w_scale").apply(Function::Exp) * sizes * 0.5;
  return (centres - halves).concat(centres + halves, 1);
}

Term best(Term scores, Term count) { return scores.then(make<ops::TopK>({}), {count}); }

Lowered lowerDetectionPostProcess(const NodeContext& node) {
  const Settings settings(node.require(node.op.custom_options()));
  const int64_t most = settings.count("max_detections");
  const int64_t classesPerBox = settings.count("max_classes_per_detection");
  const Term boxes = decodeBoxes(node[0].ofRank(3).squeeze({0}), node[2], settings);
  // A further class in front is the background.
  const Term scores = node[1].ofRank(3).squeeze({0}).slice(1, -settings.count("num_classes"));

  // A score that equals the threshold is enough here, and must exceed the core operator's.
  const float leastScore =
      std::nextafter(static_cast<float>(settings.number("nms_score_threshold")),
                     -std::numeric_limits<float>::infinity());
  const auto keep = [&](Term byClass, int64_t limit) {
    return suppress(boxes, byClass, false,
                    {node.integers({limit}), boxes.like(settings.number("nms_iou_threshold")),
                     boxes.like(leastScore)});
  };
  // From the classes and the scores of the kept boxes, which are [boxes, classes for each].
  const auto results = [&](const Kept& kept, Term classes, Term ofClasses) {
    const auto listed = [&](Term x) {
      const Term slots = x.pad(1, 0, classesPerBox - x.dim(1));
      return kept.padded(slots, most).reshape({1, most * classesPerBox, x.shape(2)});
    };
    return Values{listed(boxes.gather(kept.boxes).unsqueeze({1}).expand({classes.shape(), 4})),
                  listed(classes.cast(DType::Float32)), listed(ofClasses),
                  kept.count.cast(DType::Float32)};
  };

  if (settings.number("use_regular_nms", 0) == 0) {
    // Each box competes with the score of its best class.
    const Term classes = best(scores, scores.dim(1).min(classesPerBox));
    const Term ofClasses = scores.gatherElements(classes, 1);
    const Kept kept = keep(ofClasses.at(1, 0).unsqueeze({0}), most);
    return results(kept, classes.gather(kept.boxes), ofClasses.gather(kept.boxes));
  }
  if (classesPerBox != 1) {
    fail(ErrorCode::Unsupported, "use_regular_nms gives one class for each detection");
  }
  // Each class is suppressed apart, and the best of what is left is kept.
  const Kept all = keep(scores.transpose({1, 0}), settings.count("detections_per_class", 100));
  const Term ofAll = scores.reshape({-1}).gather(all.boxes * scores.dim(1) + all.classes);
  const Term order =
      best((ofAll.indicesAlong(0) < all.count).select(ofAll, leastScore), ofAll.dim(0).min(most));
  const Kept kept{all.classes.gather(order), all.boxes.gather(order), all.count.min(most)};
  return results(kept, kept.classes.unsqueeze({1}), ofAll.gather(order).unsqueeze({1}));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"NON_MAX_SUPPRESSION_V4", nonMaxSuppression<false>},
    {"NON_MAX_SUPPRESSION_V5", nonMaxSuppression<true>},
    {"TFLite_Detection_PostProcess", lowerDetectionPostProcess},
});

}  // namespace

std::span<const Lowering> detectionLowerings() { return kLowerings; }

}  // namespace lanewise::tflite
