#include "util/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

std::string explain(int code) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(code, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

PCRE2_SPTR bytes_of(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

using MatchData = std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)>;

bool match_from(const pcre2_code* code, std::string_view text, size_t start, const MatchData& data) {
  const int result = pcre2_match(code, bytes_of(text), text.size(), start, 0, data.get(), nullptr);
  if (result < 0 && result != PCRE2_ERROR_NOMATCH) {
    throw UsageError("the regular expression gave up on '{}': {}; simplify it", one_line(text),
                     explain(result));
  }
  return result >= 0;
}

}  // namespace

Regex::Regex(std::string_view pattern, Use use) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  const std::unique_ptr<pcre2_compile_context, decltype(&pcre2_compile_context_free)> context(
      pcre2_compile_context_create(nullptr), pcre2_compile_context_free);
  if (use == Use::search) pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);
  code_.reset(
      pcre2_compile(bytes_of(pattern), pattern.size(), use == Use::match ? PCRE2_ANCHORED : PCRE2_MULTILINE,
                    &error, &offset, context.get()),
      pcre2_code_free);
  if (!code_) {
    throw UsageError("bad regular expression '{}': {} at character {}; write '.*' for any text, as in Python",
                     one_line(pattern), explain(error), offset + 1);
  }
}

bool Regex::matches(std::string_view text) const {
  return match_from(code_.get(), text, 0, {pcre2_match_data_create(1, nullptr), pcre2_match_data_free});
}

size_t Regex::groups() const {
  uint32_t count = 0;
  pcre2_pattern_info(code_.get(), PCRE2_INFO_CAPTURECOUNT, &count);
  return count;
}

std::vector<std::string_view> Regex::first_groups(std::string_view text, size_t most) const {
  const MatchData data(pcre2_match_data_create_from_pattern(code_.get(), nullptr), pcre2_match_data_free);
  const PCRE2_SIZE* const bounds = pcre2_get_ovector_pointer(data.get());
  const size_t end = 2 * (groups() + 1);
  std::vector<std::string_view> found;
  for (size_t at = 0; at <= text.size() && found.size() < most && match_from(code_.get(), text, at, data);
       at = std::max(at + 1, bounds[1])) {
    size_t group = 2;
    while (group < end && bounds[group] == PCRE2_UNSET) group += 2;
    if (group < end) found.push_back(text.substr(bounds[group], bounds[group + 1] - bounds[group]));
  }
  return found;
}

std::string Regex::without_matches(std::string_view text) const {
  // A pattern that matches empty text adds a space at each place.
  std::string rest(2 * text.size() + 2, '\0');
  size_t size = rest.size();
  const auto bytes = [](const char* start) { return reinterpret_cast<PCRE2_SPTR>(start); };
  if (pcre2_substitute(code_.get(), bytes(text.data()), text.size(), 0, PCRE2_SUBSTITUTE_GLOBAL, nullptr,
                       nullptr, bytes(" "), 1, reinterpret_cast<PCRE2_UCHAR*>(rest.data()), &size) < 0)
    return std::string(text);
  rest.resize(size);
  return rest;
}

std::string pattern_for(const std::string& name) {
  return R"(\Q)" + replace_all(name, R"(\E)", R"(\E\\E\Q)") + R"(\E\z)";
}

}  // namespace tunedb
