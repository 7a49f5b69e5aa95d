#pragma once

#include <cstddef>

// What an importer refuses however valid it is. `docs/limits.md` lists every limit.
namespace lanewise {

/// Counts one level of subgraphs or calls for as long as it lives. Importing and running them both
/// recurse.
class NestingLevel {
 public:
  NestingLevel();
  NestingLevel(const NestingLevel&) = delete;
  ~NestingLevel();
};

/// For the nodes in a file, those of its subgraphs and functions included.
void checkNodeCount(size_t count);

/// Counts the nodes that are lowered inside subgraphs and calls. A few functions that each call the
/// next twice would otherwise expand without end.
class Expansion {
 public:
  void add(size_t nodes);

 private:
  size_t nodes_ = 0;
};

}  // namespace lanewise
