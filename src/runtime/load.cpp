#include "runtime/load.h"

#include "formats/identify.h"
#include "formats/onnx/import.h"
#include "formats/tflite/import.h"
#include "passes/passes.h"

namespace lanewise {

Graph loadGraph(const ByteSource& source, bool optimize) {
  Graph graph = identifyFormat(source) == Format::Onnx ? onnx::importModel(source)
                                                       : tflite::importModel(source);
  passes::prepareGraph(graph, optimize);
  return graph;
}

}  // namespace lanewise
