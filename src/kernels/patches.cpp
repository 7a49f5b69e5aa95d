#include "kernels/patches.h"

#include <optional>

#include "kernels/copy.h"
#include "kernels/pointwise.h"
#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

constexpr size_t kLanes = simd::kLanes<float>;

// These two write whole vectors. Whatever they spoil is written later, or is a patch's spare room.

[[clang::no_builtin]] void copyRoughly(const uint8_t* from, uint8_t* to, size_t count) {
  for (size_t i = 0; i < count; i += simd::kVectorBytes) simd::store(to + i, simd::load(from + i));
}

[[clang::no_builtin]] void fillRoughly(uint8_t* to, size_t count, uint8_t fill) {
  for (size_t i = 0; i < count; i += simd::kVectorBytes) simd::store(to + i, simd::splat(fill));
}

/// Copies a run of `bytes` to each of `count` patches.
void copyRuns(const uint8_t* from, size_t fromStep, uint8_t* to, size_t toStep, size_t count,
              size_t bytes) {
  const auto copyEach = [&](const auto& copy) {
    for (; count > 0; --count, from += fromStep, to += toStep) copy();
  };
  // A network's first layer has runs so short that a loop would cost more than the copy.
  simd::unroll<4>([&]<size_t Last> {
    if (divideUp(bytes, simd::kVectorBytes) != Last + 1) return;
    copyEach([&] {
      simd::unroll<Last + 1>([&]<size_t V> {
        simd::store(to + V * simd::kVectorBytes, simd::load(from + V * simd::kVectorBytes));
      });
    });
  });
  copyEach([&] { copyRoughly(from, to, bytes); });
}

/// Gathers one line of the kernel, for output pixels `xs` of one line.
void gatherLine(const WindowAxis& width, const uint8_t* line, size_t pixelStride, size_t channels,
                Range xs, uint8_t padding, uint8_t* patches, size_t stride) {
  const auto gatherTaps = [&](Range edge) {
    for (size_t x = edge.begin; x < edge.end; ++x) {
      uint8_t* to = patches + (x - xs.begin) * stride;
      for (size_t tap = 0; tap < width.kernel; ++tap, to += channels) {
        if (const auto at = static_cast<size_t>(width.position(x, tap)); at < width.input) {
          copyRoughly(line + at * pixelStride, to, channels);
        } else {
          fillRoughly(to, channels, padding);
        }
      }
    }
  };
  Range whole = xs;
  while (whole.size() > 0 && !width.isInside({whole.begin, whole.begin + 1})) ++whole.begin;
  while (whole.size() > 0 && !width.isInside(whole)) --whole.end;
  gatherTaps({xs.begin, whole.begin});
  gatherTaps({whole.end, xs.end});
  const size_t tapsAtOnce = width.dilation == 1 && pixelStride == channels ? width.kernel : 1;
  for (size_t tap = 0; tap < width.kernel && whole.size() > 0; tap += tapsAtOnce) {
    copyRuns(line + static_cast<size_t>(width.position(whole.begin, tap)) * pixelStride,
             width.stride * pixelStride,
             patches + (whole.begin - xs.begin) * stride + tap * channels, stride, whole.size(),
             tapsAtOnce * channels);
  }
}

/// The output index whose window puts `tap` on an input index, if there is one.
std::optional<size_t> outputReaching(const WindowAxis& axis, size_t inputIndex, size_t tap) {
  const ptrdiff_t gap = static_cast<ptrdiff_t>(inputIndex) - axis.position(0, tap);
  const size_t index = static_cast<size_t>(gap) / axis.stride;
  if (gap < 0 || static_cast<size_t>(gap) % axis.stride != 0 || index >= axis.output) return {};
  return index;
}

/// Adds one tap of a line of patches to a line of the image.
void scatterTap(const WindowAxis& width, size_t tap, const float* patches, size_t patchStep,
                size_t channels, float* line, size_t pixelStride) {
  for (size_t x = 0; x < width.output; ++x, patches += patchStep) {
    const auto at = static_cast<size_t>(width.position(x, tap));
    if (at >= width.input) continue;
    float* pixel = line + at * pixelStride;
    size_t c = 0;
    for (; c + kLanes <= channels; c += kLanes) {
      simd::store(pixel + c, simd::load(pixel + c) + simd::load(patches + c));
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (; c < channels; ++c) pixel[c] += patches[c];
  }
}

}  // namespace

void gatherPatches(const Window& window, const uint8_t* input, size_t pixelStride, size_t channels,
                   Range pixels, uint8_t padding, uint8_t* patches) {
  const WindowAxis& width = window.width;
  const size_t stride = patchStride<uint8_t>(window.taps() * channels);
  forEachRow(pixels, width.output, [&](size_t outputLine, Range xs) {
    size_t nextTap = 0;
    const auto padUpTo = [&](size_t tap) {
      for (size_t i = 0; i < xs.size() && tap > nextTap; ++i) {
        fillRoughly(patches + i * stride + nextTap * channels, (tap - nextTap) * channels, padding);
      }
    };
    window.forEachInputLine(outputLine, [&](size_t line, size_t firstTap) {
      padUpTo(firstTap);
      gatherLine(width, input + line * width.input * pixelStride, pixelStride, channels, xs,
                 padding, patches + firstTap * channels, stride);
      nextTap = firstTap + width.kernel;
    });
    padUpTo(window.taps());
    patches += xs.size() * stride;
  });
}

void gatherPatches(const Window& window, const float* input, size_t pixelStride, size_t channels,
                   Range pixels, float* patches) {
  gatherPatches(window, reinterpret_cast<const uint8_t*>(input), pixelStride * sizeof(float),
                channels * sizeof(float), pixels, 0, reinterpret_cast<uint8_t*>(patches));
}

void gatherLines(const Window& window, const float* input, size_t channels, size_t outputLine,
                 size_t x, size_t columns, float* lines) {
  const WindowAxis& width = window.width;
  // Far out in the padding, the end of the run would overflow.
  const ptrdiff_t first = std::min(width.position(x, 0), static_cast<ptrdiff_t>(width.input));
  const Range inside = width.clip(first, first + static_cast<ptrdiff_t>(columns));
  float* written = lines;
  window.forEachInputLine(outputLine, [&](size_t line, size_t firstTap) {
    if (inside.size() == 0) return;
    float* to = lines + (firstTap / width.kernel * columns + (inside.begin - first)) * channels;
    std::fill(written, to, 0.0F);
    written = std::copy_n(input + (line * width.input + inside.begin) * channels,
                          inside.size() * channels, to);
  });
  std::fill(written, lines + window.taps() / width.kernel * columns * channels, 0.0F);
}

void scatterPatches(const Window& window, const float* patches, size_t groups, size_t channels,
                    const Finish& finish, float* image, Range lines) {
  const auto& [batch, depth, height, width] = window;
  const size_t pixelStride = groups * channels;
  const size_t patchSize = window.taps() * channels;
  for (size_t line = lines.begin; line < lines.end; ++line) {
    float* target = image + line * width.input * pixelStride;
    if (const float* bias = finish.bias) {
      const size_t bytes = pixelStride * sizeof(float);
      copyItems(reinterpret_cast<const std::byte*>(bias), 0, reinterpret_cast<std::byte*>(target),
                static_cast<ptrdiff_t>(bytes), width.input, bytes);
    } else {
      std::fill_n(target, width.input * pixelStride, 0.0F);
    }

    const size_t plane = line / height.input;
    for (size_t kernelLine = 0; kernelLine < depth.kernel * height.kernel; ++kernelLine) {
      const auto z = outputReaching(depth, plane % depth.input, kernelLine / height.kernel);
      const auto y = outputReaching(height, line % height.input, kernelLine % height.kernel);
      if (!z || !y) continue;
      const size_t sourceLine = (plane / depth.input * depth.output + *z) * height.output + *y;
      for (size_t group = 0; group < groups; ++group) {
        const float* source = patches + (sourceLine * width.output * groups + group) * patchSize;
        for (size_t tap = 0; tap < width.kernel; ++tap) {
          scatterTap(width, tap, source + (kernelLine * width.kernel + tap) * channels,
                     groups * patchSize, channels, target + group * channels, pixelStride);
        }
      }
    }
    const ChainStep clamp{Function::Clamp, finish.low, finish.high};
    runChain({&clamp, 1}, DType::Float32, {target}, nullptr, target, width.input * pixelStride);
  }
}

}  // namespace lanewise::kernels
