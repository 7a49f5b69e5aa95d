#include "base/load_budget.h"

#include "base/error.h"

namespace lanewise {
namespace {

/// Zero outside a load.
uint64_t allowed = 0;
uint64_t spent = 0;

}  // namespace

LoadBudget::LoadBudget(size_t fileSize) {
  allowed = kBaseBytes + kBytesPerFileByte * fileSize;
  spent = 0;
}

LoadBudget::~LoadBudget() { allowed = 0; }

void LoadBudget::addFile(size_t size) {
  if (allowed > 0) allowed += kBytesPerFileByte * size;
}

void LoadBudget::spend(uint64_t bytes) {
  if (allowed == 0) return;
  spent += bytes;
  if (spent > allowed) {
    fail(ErrorCode::LimitExceeded, "loading would make more than ", allowed,
         " bytes, the limit for a model of this size");
  }
}

void LoadBudget::spendOperations(size_t results, size_t each) {
  spend(uint64_t{results} * each / kOperationsPerByte);
}

bool LoadBudget::canSpare(uint64_t bytes) { return allowed == 0 || spent + bytes <= allowed / 2; }

}  // namespace lanewise
