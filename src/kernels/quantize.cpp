#include "kernels/quantize.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/convert.h"
#include "simd/integer.h"

namespace lanewise::kernels {
namespace {

using simd::Floats;

constexpr size_t kLanes = simd::kLanes<float>;

/// Calls `body(parametersAt)`, with a function from an index to its scales and zero points.
void withParameters(RowScaling scaling, const auto& body) {
  if (scaling.repeats) {
    const std::pair pair(simd::splat(*scaling.scales), simd::splat(*scaling.zeroPoints));
    body([pair](size_t /*at*/) { return pair; });
  } else {
    body([scaling](size_t at) {
      return std::pair(simd::load(scaling.scales + at), simd::load(scaling.zeroPoints + at));
    });
  }
}

template <Ties Rule>
Floats round(Floats values) {
  return Rule == Ties::ToEven ? simd::roundTiesToEven(values) : simd::roundTiesAway(values);
}

template <Ties Rule>
void quantizeToBytes(const float* source, RowScaling scaling, StoredRange range, uint8_t* target,
                     size_t count) {
  // Signed bytes are computed 128 higher, and their top bit flipped back.
  const uint8_t flip = range.low < 0 ? 0x80 : 0;
  const Floats offset = simd::splat<float>(flip);
  withParameters(scaling, [=](const auto parametersAt) {
    const auto stepsAt = [&](size_t at) {
      const auto [scale, zeroPoint] = parametersAt(at);
      const Floats steps = round<Rule>(simd::load(source + at) / scale) + (zeroPoint + offset);
      return simd::unshift(simd::atLeast(Floats{}, steps) + simd::constant<simd::kRoundingShift>());
    };
    for (size_t at = 0; at < count; at += 4 * kLanes) {
      const simd::Bytes bytes = simd::narrowToBytes(
          stepsAt(at), stepsAt(at + kLanes), stepsAt(at + 2 * kLanes), stepsAt(at + 3 * kLanes));
      simd::storeFirstBytes(target + at, bytes ^ flip, count - at);
    }
  });
}

/// `load(at)` gives the stored values from that index on, as floats.
void dequantizeWith(const auto& load, RowScaling scaling, float* target, size_t count) {
  withParameters(scaling, [=](const auto parametersAt) {
    for (size_t at = 0; at < count; at += kLanes) {
      const auto [scale, zeroPoint] = parametersAt(at);
      simd::storeFirst(target + at, (load(at) - zeroPoint) * scale, count - at);
    }
  });
}

}  // namespace

void quantize(const float* source, RowScaling scaling, const StoredType& type, void* target,
              size_t count) {
  const auto [to, range, ties, saturate] = type;
  if (to == DType::Int8 || to == DType::Uint8) {
    const auto toBytes =
        ties == Ties::ToEven ? quantizeToBytes<Ties::ToEven> : quantizeToBytes<Ties::AwayFromZero>;
    toBytes(source, scaling, range, static_cast<uint8_t*>(target), count);
    return;
  }
  std::array<float, 256> block;  // NOLINT(*-member-init): written before read
  withParameters(scaling, [&](const auto parametersAt) {
    for (size_t done = 0; done < count; done += block.size()) {
      const size_t size = std::min(block.size(), count - done);
      for (size_t at = 0; at < size; at += kLanes) {
        const auto [scale, zeroPoint] = parametersAt(done + at);
        Floats steps = simd::load(source + done + at) / scale;
        if (isInteger(to)) {
          steps = ties == Ties::ToEven ? simd::roundTiesToEven(steps) : simd::roundTiesAway(steps);
        }
        simd::store(&block[at], simd::clamp(steps + zeroPoint, simd::splat(range.low),
                                            simd::splat(range.high)));
      }
      convert(DType::Float32, block.data(), to, static_cast<std::byte*>(target) + done * sizeOf(to),
              size, {.saturate = saturate});
    }
  });
}

void dequantize(DType from, const void* source, RowScaling scaling, float* target, size_t count) {
  if (from == DType::Int8 || from == DType::Uint8) {
    const auto load = [bytes = static_cast<const uint8_t*>(source),
                       sign = simd::splat(from == DType::Int8 ? 0x80 : 0)](size_t at) {
      return simd::toFloats((simd::loadWidened(bytes + at) ^ sign) - sign);
    };
    return dequantizeWith(load, scaling, target, count);
  }
  convert(from, source, DType::Float32, target, count);
  dequantizeWith([target](size_t at) { return simd::load(target + at); }, scaling, target, count);
}

StoredRange rangeWithZero(const float* values, size_t count) {
  // Several of each, so that no comparison waits for the one before it.
  constexpr size_t kChains = 4;
  std::array<Floats, kChains> lows{};
  std::array<Floats, kChains> highs{};
  const auto take = [&]<size_t Chain>(Floats next) {
    lows[Chain] = simd::atMost(lows[Chain], next);
    highs[Chain] = simd::atLeast(highs[Chain], next);
  };
  size_t at = 0;
  for (; at + kChains * kLanes <= count; at += kChains * kLanes) {
    simd::unroll<kChains>([&]<size_t Chain> {
      take.template operator()<Chain>(simd::load(values + at + Chain * kLanes));
    });
  }
  for (; at < count; at += kLanes) {
    take.operator()<0>(simd::keepFirst(simd::load(values + at), count - at, 0));
  }
  simd::unroll<kChains>([&]<size_t Chain> {
    take.template operator()<0>(lows[Chain]);
    take.template operator()<0>(highs[Chain]);
  });
  return {simd::foldLanes(simd::atMost<Floats>, lows[0])[0],
          simd::foldLanes(simd::atLeast<Floats>, highs[0])[0]};
}

ByteFit fitBytes(const float* values, size_t count) {
  constexpr float kSteps = UINT8_MAX;
  const auto [low, high] = rangeWithZero(values, count);
  const float scale = low == high ? 1 : (high - low) / kSteps;
  // An infinite range makes this NaN.
  const float zeroPoint = -low / scale;
  return {scale, zeroPoint > 0 ? std::nearbyint(std::min(zeroPoint, kSteps)) : 0};
}

void quantizeRuns(const float* source, size_t length, uint8_t* target, ByteFit* fits, Range runs) {
  // Fitting several before using any lets their divisions overlap.
  const size_t step = 1 + 1024 / (length + 1);
  for (size_t first = runs.begin; first < runs.end; first += step) {
    const size_t end = std::min(first + step, runs.end);
    for (size_t run = first; run < end; ++run) fits[run] = fitBytes(source + run * length, length);
    for (size_t run = first; run < end; ++run) {
      quantizeToBytes<Ties::ToEven>(source + run * length, fits[run].scaling(), {0, UINT8_MAX},
                                    target + run * length, length);
    }
  }
}

}  // namespace lanewise::kernels
