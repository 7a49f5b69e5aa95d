#include "formats/identify.h"

#include <array>
#include <string>

#include "base/error.h"

namespace lanewise {
namespace {

using namespace std::string_view_literals;

struct Signature {
  /// Where the magic bytes stand, or `kAnywhere` in the head of the file.
  size_t offset;
  std::string_view magic;
  std::string_view description;
};

constexpr size_t kAnywhere = std::string_view::npos;
constexpr auto kHtml =
    "an HTML page, as servers send for a path that they do not have; check the model's URL"sv;
constexpr auto kPyTorch = "a PyTorch checkpoint; export the model with torch.onnx.export"sv;

constexpr auto kOtherFiles = std::to_array<Signature>({
    // These start with a length or an offset, which can pass for the magic of any other.
    {4, "ORTM", "ONNX Runtime's .ort format; use the .onnx file that it was made from"},
    {4, "MSL", "a MindSpore Lite .ms file; export the model to ONNX"},
    {4, "\0\0\0\0{"sv, "a safetensors file, which holds weights but no graph; use an ONNX export"},
    {0, "version https://git-lfs", "a Git LFS pointer; run `git lfs pull` to get the model"},
    {0, "\x1f\x8b", "a gzip archive; decompress it first"},
    {kAnywhere, "/data.pkl", kPyTorch},
    {0, "\x80\x02", kPyTorch},
    {0, "PK\x03\x04", "a zip archive; extract the model from it first"},
    {0, "GGUF", "a GGUF file; use an ONNX export of the model"},
    {kAnywhere, "<!DOCTYPE", kHtml},
    {kAnywhere, "<!doctype", kHtml},
    {kAnywhere, "<html", kHtml},
});

}  // namespace

Format identifyFormat(const ByteSource& source) {
  std::string head(std::min(source.size, size_t{256}), '\0');
  source.read(0, std::as_writable_bytes(std::span(head)));
  const auto has = [&](size_t offset, std::string_view magic) {
    const size_t found = head.find(magic, offset == kAnywhere ? 0 : offset);
    return found != std::string::npos && (offset == kAnywhere || found == offset);
  };
  if (has(4, "TFL3")) return Format::Tflite;
  if (head.empty()) fail(ErrorCode::InvalidModel, "the model's file is empty; download it again");
  for (const Signature& signature : kOtherFiles) {
    // ONNX has no magic, but protobuf writers start with its first field, the IR version.
    if (signature.offset != 4 && has(0, "\x08")) return Format::Onnx;
    if (has(signature.offset, signature.magic)) {
      fail(ErrorCode::InvalidModel, "this is no model but ", signature.description);
    }
  }
  fail(ErrorCode::InvalidModel, "these bytes are neither an ONNX nor a TFLite model");
}

}  // namespace lanewise
