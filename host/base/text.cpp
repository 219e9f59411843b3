#include "host/base/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace shadekiln {
namespace {

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

template <class Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) { return parse_whole_text<double>(text); }

std::optional<int64_t> parse_integer(std::string_view text) {
  return parse_whole_text<int64_t>(text);
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr size_t kMaxLength = 60;
  std::string result(text.substr(0, kMaxLength));
  std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return text.size() > kMaxLength ? result + "..." : result;
}

LineReader::LineReader(std::filesystem::path file, std::string_view text)
    : file_(std::move(file)), rest_(text) {
  if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  if (rest_.starts_with("\xFF\xFE") || rest_.starts_with("\xFE\xFF")) {
    throw InputError("{}: the text is UTF-16; save it as UTF-8", file_.string());
  }
}

bool LineReader::next_line() {
  line_ = {};
  if (rest_.empty()) return false;
  const size_t end =
      std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }) - rest_.begin();
  line_ = rest_.substr(0, end);
  rest_.remove_prefix(std::min(end + (rest_.substr(end, 2) == "\r\n" ? 2 : 1), rest_.size()));
  ++line_number_;
  return true;
}

void LineReader::drop_comment() {
  for (size_t at = line_.find('#'); at != std::string_view::npos; at = line_.find('#', at + 1)) {
    if (at == 0 || is_space(line_[at - 1])) line_ = line_.substr(0, at);
  }
}

std::string_view LineReader::peek_word() const {
  const std::string_view line = trim(line_);
  return line.substr(0, std::ranges::find_if(line, is_space) - line.begin());
}

std::string_view LineReader::word() {
  const std::string_view found = peek_word();
  line_ = trim(line_).substr(found.size());
  return found;
}

std::string_view LineReader::word_on_any_line() {
  std::string_view found = word();
  while (found.empty() && next_line()) found = word();
  return found;
}

double LineReader::number(std::string_view text, std::string_view what) const {
  if (text.empty()) throw error(fmt::format("{} is missing; is the file cut short?", what));
  const std::optional<double> value = parse_number(text);
  if (!value || !std::isfinite(*value)) {
    throw error(fmt::format("{} is '{}', which is not a finite number", what, excerpt(text)));
  }
  return *value;
}

std::string LineReader::location() const {
  return fmt::format("{}:{}", file_.string(), line_number_);
}

}  // namespace shadekiln
