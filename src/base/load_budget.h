#pragma once

#include <cstddef>
#include <cstdint>

namespace lanewise {

/// Keeps the cost of a load in proportion to the model's files, for as long as it lives. A few
/// bytes of a file can describe gigabytes, as a sparse tensor, a fill, or one weight named often.
///
/// It counts every byte that the load makes, freed or not, so it bounds time as well as memory.
class LoadBudget {
 public:
  static constexpr uint64_t kBaseBytes = 64 << 20;
  static constexpr uint64_t kBytesPerFileByte = 256;
  /// Arithmetic counts as the bytes that take as long to write.
  static constexpr uint64_t kOperationsPerByte = 16;

  explicit LoadBudget(size_t fileSize);
  LoadBudget(const LoadBudget&) = delete;
  ~LoadBudget();

  /// For a file of weights beside the model's own.
  static void addFile(size_t size);
  /// An error if that is more than is left. Outside a load, there is no limit.
  static void spend(uint64_t bytes);
  /// Spends `results * each` operations.
  static void spendOperations(size_t results, size_t each);
  /// Whether work that could wait for a run may spend this now. It gets only the first half.
  static bool canSpare(uint64_t bytes);
};

}  // namespace lanewise
