#include "kernels/fourier.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numbers>

namespace lanewise::kernels {
namespace {

using Complex = Fourier::Complex;

/// Without the library's recovery of infinities, which costs a call for each product.
Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// exp(-pi i steps / count).
Complex rotation(uint64_t steps, size_t count) {
  const double angle = -std::numbers::pi * static_cast<double>(steps) / static_cast<double>(count);
  return {std::cos(angle), std::sin(angle)};
}

/// Radix 2. The twiddles of the pass that joins halves of length `half` start at `half`.
void transformPowerOfTwo(const Complex* twiddles, Complex* signal, size_t length) {
  for (size_t index = 1, reversed = 0; index < length; ++index) {
    reversed ^= length - (length >> (std::countr_zero(index) + 1U));
    if (index < reversed) std::swap(signal[index], signal[reversed]);
  }
  for (size_t half = 1; half < length; half *= 2) {
    for (Complex* low = signal; low < signal + length; low += 2 * half) {
      for (size_t at = 0; at < half; ++at) {
        const Complex turned = times(low[half + at], twiddles[half + at]);
        low[half + at] = low[at] - turned;
        low[at] += turned;
      }
    }
  }
}

}  // namespace

Fourier::Fourier(size_t length)
    : length_(length), padded_(std::has_single_bit(length) ? length : std::bit_ceil(2 * length)) {}

// The table holds the twiddles, then the spectrum of the chirp's conjugate, then the chirp.
void Fourier::fillTable(Complex* table) const {
  for (size_t half = 1; half < padded_; half *= 2) {
    for (size_t at = 0; at < half; ++at) table[half + at] = rotation(at, half);
  }
  if (!convolves()) return;
  Complex* filter = table + padded_;
  Complex* chirp = filter + padded_;
  std::fill_n(filter, padded_, 0);
  for (size_t at = 0; at < length_; ++at) {
    chirp[at] = rotation(uint64_t{at} * at % (uint64_t{2} * length_), length_);
    filter[at] = std::conj(chirp[at]) / static_cast<double>(padded_);
    filter[(padded_ - at) % padded_] = filter[at];
  }
  transformPowerOfTwo(table, filter, padded_);
}

void Fourier::transform(const Complex* table, Complex* signal) const {
  if (!convolves()) return transformPowerOfTwo(table, signal, length_);
  const Complex* filter = table + padded_;
  const Complex* chirp = filter + padded_;
  for (size_t at = 0; at < length_; ++at) signal[at] = times(signal[at], chirp[at]);
  std::fill(signal + length_, signal + padded_, 0);
  transformPowerOfTwo(table, signal, padded_);
  // Between two conjugations, the forward transform is the inverse.
  for (size_t at = 0; at < padded_; ++at) signal[at] = std::conj(times(signal[at], filter[at]));
  transformPowerOfTwo(table, signal, padded_);
  for (size_t at = 0; at < length_; ++at) signal[at] = times(std::conj(signal[at]), chirp[at]);
}

}  // namespace lanewise::kernels
