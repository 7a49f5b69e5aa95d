#include "graph/operator.h"

namespace lanewise {

OperatorPtr adopt(const Operator* op) { return OperatorPtr(op); }

}  // namespace lanewise
