#pragma once

#include <complex>
#include <cstddef>

namespace lanewise::kernels {

/// The forward discrete Fourier transform of one length, in O(n log n). A length that is not a
/// power of two becomes a convolution whose length is one (Bluestein's method).
class Fourier {
 public:
  using Complex = std::complex<double>;

  explicit Fourier(size_t length);

  size_t tableSize() const { return padded_ + (convolves() ? padded_ + length_ : 0); }
  void fillTable(Complex* table) const;

  size_t signalSize() const { return padded_; }
  /// In place. The signal has room for `signalSize()`, of which the first `length` count.
  void transform(const Complex* table, Complex* signal) const;

 private:
  bool convolves() const { return padded_ != length_; }

  size_t length_;
  size_t padded_;
};

}  // namespace lanewise::kernels
