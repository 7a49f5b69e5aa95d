#include "kernels/image.h"

#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

using simd::Floats;
using simd::Ints;

Floats vectorOf(const std::array<float, 3>& channels) {
  return Floats{channels[0], channels[1], channels[2], 0};
}

Floats blend(Floats first, Floats second, float weight) {
  return simd::multiplyAdd(second - first, simd::splat(weight), first);
}

/// Writes `pixelAt(index)`, a vector of channels, for each column of `columns` in turn.
void writePixels(const PixelLayout& layout, float* output, size_t row, Range columns,
                 const auto& pixelAt) {
  const size_t first = row * layout.width + columns.begin;
  const size_t count = columns.size();
  if (!layout.channelsFirst) {
    // The fourth lane lands where the next pixel goes.
    for (size_t at = 0; at < count; ++at) {
      simd::storeFirst(output + 3 * (first + at), pixelAt(at), 3 * (count - at));
    }
    return;
  }
  const size_t plane = layout.height * layout.width;
  for (size_t at = 0; at < count; at += 4) {
    std::array<Floats, 4> block{};
    simd::unroll<4>([&]<size_t I> { block[I] = pixelAt(std::min(at + I, count - 1)); });
    simd::transpose(block[0], block[1], block[2], block[3]);
    simd::unroll<3>(
        [&]<size_t I> { simd::storeFirst(output + I * plane + first + at, block[I], count - at); });
  }
}

}  // namespace

void samplePixels(const PixelLayout& layout, std::span<const Between> rows,
                  std::span<const Between> columns, const uint32_t* pixels, size_t pixelsPerRow,
                  float* output, Range units) {
  // Each lane masks its byte where it lies in the pixel, and the scale undoes that place.
  const Ints places = layout.bgr ? Ints{0x10000, 0x100, 1, 1} : Ints{1, 0x100, 0x10000, 1};
  const Ints masks = places * 0xff;
  const Floats scale = vectorOf(layout.scale) / __builtin_convertvector(places, Floats);
  const Floats bias = vectorOf(layout.bias);
  const auto border = [fill = vectorOf(layout.fill) * vectorOf(layout.scale) + bias](size_t) {
    return fill;
  };
  const auto channels = [=](uint32_t pixel) {
    return __builtin_convertvector(simd::splat(static_cast<int32_t>(pixel)) & masks, Floats);
  };

  for (size_t row = units.begin; row < units.end; ++row) {
    const bool inPicture = row >= layout.rows.begin && row < layout.rows.end;
    const Range picture = inPicture ? layout.columns : Range{};
    for (const Range margin : {Range{0, picture.begin}, Range{picture.end, layout.width}}) {
      writePixels(layout, output, row, margin, border);
    }
    if (!inPicture) continue;
    const Between down = rows[row - layout.rows.begin];
    const uint32_t* upper = pixels + down.first * pixelsPerRow;
    const uint32_t* lower = pixels + down.second * pixelsPerRow;
    writePixels(layout, output, row, picture, [=] [[gnu::always_inline]] (size_t column) {
      const auto [left, right, weight] = columns[column];
      const Floats value =
          blend(blend(channels(upper[left]), channels(upper[right]), weight),
                blend(channels(lower[left]), channels(lower[right]), weight), down.weight);
      return simd::multiplyAdd(value, scale, bias);
    });
  }
}

}  // namespace lanewise::kernels
