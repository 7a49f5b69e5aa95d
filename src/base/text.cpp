#include "base/text.h"

namespace lanewise {

void appendTo(std::string& text, std::string_view piece) { text += piece; }

void appendInteger(std::string& text, int64_t number) { text += std::to_string(number); }

std::string join(std::initializer_list<Piece> pieces) {
  std::string text;
  for (const Piece& piece : pieces) piece.writeTo(text);
  return text;
}

}  // namespace lanewise
