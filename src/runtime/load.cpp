#include "runtime/load.h"

#include "base/load_budget.h"
#include "formats/onnx/import.h"
#include "formats/tflite/import.h"
#include "passes/passes.h"

namespace lanewise {

Module loadModule(const ByteSource& source, bool optimize) {
  const LoadBudget budget(source.size);
  Module module = identifyFormat(source) == Format::Onnx ? Module(onnx::importModel(source))
                                                         : Module(tflite::importModel(source));
  passes::prepareModule(module, optimize);
  return module;
}

Format surveyModel(const ByteSource& source, const Surveyor& surveyor) {
  const Format format = identifyFormat(source);
  (format == Format::Onnx ? onnx::surveyModel : tflite::surveyModel)(source, surveyor);
  return format;
}

}  // namespace lanewise
