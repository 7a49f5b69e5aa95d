#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <string>
#include <string_view>

// Message building. std::format and iostreams would each add tens of kilobytes to the download.
namespace lanewise {

void appendTo(std::string& text, std::string_view piece);
void appendInteger(std::string& text, int64_t number);

void appendTo(std::string& text, std::integral auto number) {
  appendInteger(text, static_cast<int64_t>(number));
}

/// Lists print as `[1, 2, 3]`.
template <std::ranges::range List>
  requires(!std::convertible_to<List, std::string_view>)
void appendTo(std::string& text, const List& list) {
  text += '[';
  std::string_view separator;
  for (const auto& item : list) {
    text += separator;
    appendTo(text, item);
    separator = ", ";
  }
  text += ']';
}

/// A reference to anything that has an `appendTo`. It keeps call sites to a few stores.
class Piece {
 public:
  template <class T>
  Piece(const T& value)
      : value_(&value), append_([](std::string& text, const void* erased) {
          appendTo(text, *static_cast<const T*>(erased));
        }) {}
  Piece(const char* literal)
      : value_(literal), append_([](std::string& text, const void* erased) {
          text += static_cast<const char*>(erased);
        }) {}

  void writeTo(std::string& text) const { append_(text, value_); }

 private:
  const void* value_;
  void (*append_)(std::string&, const void*);
};

std::string join(std::initializer_list<Piece> pieces);

}  // namespace lanewise
