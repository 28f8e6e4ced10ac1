#include "model/value.hpp"

#include <fmt/core.h>

#include <cmath>

#include "util/hash.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t longest_spelling = 24;
constexpr size_t digest_length = 6;
constexpr std::string_view before_digest = "--";

std::optional<Value> number_spelled(std::string_view spelling) {
  if (const auto whole = parse_integer(spelling)) return *whole;
  if (const auto real = parse_real(replace_all(spelling, "p", "."))) return *real;
  return std::nullopt;
}

// Whether this can be the spelling of a word or a flag.
bool is_unabridged(std::string_view spelling) {
  return is_word(spelling, "-") && spelling.size() <= longest_spelling &&
         spelling.find(before_digest, 1) == std::string_view::npos;
}

std::string abridged(std::string_view text) {
  std::string spelling;
  for (const char c : text) {
    if (spelling.size() == longest_spelling - digest_length - before_digest.size()) break;
    if (is_word_character(c)) {
      spelling += c;
    } else if (!spelling.empty() && spelling.back() != '-') {
      spelling += '-';
    }
  }
  if (spelling.ends_with('-')) spelling.pop_back();
  spelling.append(spelling.empty() ? "text" : "").append(before_digest);
  constexpr std::string_view digits = "0123456789abcdefghijklmnopqrstuvwxyz";
  uint64_t hash = hash64(text, 0);
  for (size_t i = 0; i < digest_length; ++i, hash /= digits.size()) spelling += digits[hash % digits.size()];
  return spelling;
}

}  // namespace

bool ValueOrder::operator()(const Value& a, const Value& b) const {
  const bool has_text = std::holds_alternative<std::string>(a) || std::holds_alternative<std::string>(b);
  return has_text || a.index() == b.index() ? a < b : number_in(a) < number_in(b);
}

Value parse_value(std::string_view text) {
  if (const auto whole = parse_integer(text)) return *whole;
  if (const auto real = parse_real(text); real && std::isfinite(*real)) return *real;
  return std::string(text);
}

std::string text_of(const Value& value) {
  if (const auto* const whole = std::get_if<int64_t>(&value)) return std::to_string(*whole);
  if (const auto* const text = std::get_if<std::string>(&value)) return *text;
  const std::string digits = fmt::format("{}", std::get<double>(value));
  return parse_integer(digits) ? digits + ".0" : digits;
}

double number_in(const Value& value) {
  if (const auto* const whole = std::get_if<int64_t>(&value)) return static_cast<double>(*whole);
  const auto* const real = std::get_if<double>(&value);
  return real != nullptr ? *real : NAN;
}

std::string spelling_in_label(const Value& value) {
  const auto* const text = std::get_if<std::string>(&value);
  if (text == nullptr) return replace_all(replace_all(text_of(value), ".", "p"), "+", "");
  std::string spelling = replace_all(*text, "_", "-");
  return value_spelled(spelling) == value ? spelling : abridged(*text);
}

std::optional<Value> value_spelled(std::string_view spelling) {
  if (auto number = number_spelled(spelling)) return number;
  if (!is_unabridged(spelling)) return std::nullopt;
  return spelling.starts_with('-') ? std::string(spelling) : replace_all(spelling, "-", "_");
}

}  // namespace tunedb
