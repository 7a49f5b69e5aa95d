#include "kernels/integer_pool.h"

#include "simd/integer.h"

namespace lanewise::kernels {

size_t maxPoolWorkspaceBytes(const Window& window, size_t channels) {
  return checkedAdd(checkedMultiply(window.width.input, channels), simd::kVectorBytes);
}

// First down the window's lines, into one line of unsigned bytes, and then along that.
void maxPoolBytes(const Window& window, size_t channels, Activations input, uint8_t* output,
                  uint8_t* workspace, Range outputLines) {
  using simd::kVectorBytes;
  const WindowAxis width = window.width;
  const size_t lineBytes = width.input * channels;
  const simd::Bytes flip = simd::splat(input.flipFor(Dot::UnsignedBytes));
  output += outputLines.begin * width.output * channels;
  for (size_t line = outputLines.begin; line < outputLines.end; ++line) {
    std::fill_n(workspace, lineBytes, 0);
    window.forEachInputLine(line, [=](size_t inputLine, size_t /*firstTap*/) {
      const uint8_t* from = input.data + inputLine * lineBytes;
      for (size_t at = 0; at < lineBytes; at += kVectorBytes) {
        simd::store(workspace + at,
                    simd::atLeast(simd::load(workspace + at), simd::load(from + at) ^ flip));
      }
    });
    for (size_t x = 0; x < width.output; ++x, output += channels) {
      const Range taps = width.taps(x);
      for (size_t channel = 0; channel < channels; channel += kVectorBytes) {
        simd::Bytes largest{};
#pragma clang loop unroll(disable)
        for (size_t tap = taps.begin; tap < taps.end; ++tap) {
          const auto pixel = static_cast<size_t>(width.position(x, tap));
          largest = simd::atLeast(largest, simd::load(workspace + pixel * channels + channel));
        }
        simd::storeFirstBytes(output + channel, largest ^ flip, channels - channel);
      }
    }
  }
}

}  // namespace lanewise::kernels
