// Reading numbers, words and lines from text as people save it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "host/base/error.h"

namespace shadekiln {

/// The whole text as a number, whatever the locale. "nan" and "inf" are numbers here.
std::optional<double> parse_number(std::string_view text);
std::optional<int64_t> parse_integer(std::string_view text);

std::string lowercase(std::string_view text);
std::string_view trim(std::string_view text);
/// The start of some input, safe to print in a message.
std::string excerpt(std::string_view text);

/// Walks through a file's lines and their words, and knows where it is for error messages. Takes a
/// byte-order mark and any kind of line ending.
class LineReader {
 public:
  LineReader(std::filesystem::path file, std::string_view text);

  bool next_line();
  /// Drops the rest of the line from a `#` that starts a word.
  void drop_comment();
  /// Empty at the end of the line.
  std::string_view word();
  [[nodiscard]] std::string_view peek_word() const;
  /// The next word, on this line or a later one. Empty at the end of the file.
  std::string_view word_on_any_line();
  [[nodiscard]] std::string_view rest_of_line() const { return trim(line_); }
  [[nodiscard]] std::string_view rest_of_file() const { return rest_; }

  /// `text` as a finite number; `what` names it in the error if it is not one.
  [[nodiscard]] double number(std::string_view text, std::string_view what) const;
  double next_number(std::string_view what) { return number(word(), what); }

  /// "FILE:LINE"
  [[nodiscard]] std::string location() const;
  [[nodiscard]] InputError error(std::string_view message) const {
    return InputError("{}: {}", location(), message);
  }

 private:
  std::filesystem::path file_;
  std::string_view rest_;
  std::string_view line_;
  size_t line_number_ = 0;
};

}  // namespace shadekiln
