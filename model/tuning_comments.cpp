#include "model/tuning_comments.hpp"

#include <algorithm>

#include "model/condition.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"
#include "util/unicode.hpp"

namespace tunedb {
namespace {

constexpr std::string_view range_mark = "%RANGE%";
constexpr std::string_view where_mark = "%WHERE%";
constexpr std::string_view input_mark = "%INPUT%";

// A line that is nothing but a tuning comment, taken apart.
struct TuningComment {
  std::string_view mark;
  std::string_view text;
  std::string_view unpaired;  // A `/*` or `*/` whose partner is on another line.
};

// Calls `visit` with each line, its ending included.
template <class Visit>
void for_each_source_line(std::string_view source, Visit visit) {
  source = without_byte_order_mark(source);
  while (!source.empty()) {
    const auto* const end = std::ranges::find_if(source, [](char c) { return c == '\n' || c == '\r'; });
    size_t size = static_cast<size_t>(end - source.begin());
    size = std::min(source.size(), size + (source.substr(size).starts_with("\r\n") ? 2 : 1));
    visit(source.substr(0, size));
    source.remove_prefix(size);
  }
}

std::optional<TuningComment> tuning_comment_in(std::string_view line) {
  const size_t at = line.find('%');
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view mark = line.substr(at, range_mark.size());
  if (mark != range_mark && mark != where_mark && mark != input_mark) return std::nullopt;
  const std::string_view opener = trim(line.substr(0, at));
  const auto is_made_of = [&](std::string_view start, const char* characters) {
    return opener.starts_with(start) &&
           opener.find_first_not_of(characters, start.size()) == std::string_view::npos;
  };
  std::string_view text = trim(line.substr(at + mark.size()));
  if (is_made_of("//", "/!")) return TuningComment{mark, text};
  // Without an opener, or after stars, the line can only lie within a block comment.
  const bool opens = is_made_of("/*", "*!");
  if (!opens && !is_made_of("", "*")) return std::nullopt;
  const size_t close = text.find("*/");
  if (close == std::string_view::npos) return TuningComment{mark, text, opens ? "/*" : ""};
  if (close + 2 < text.size()) return std::nullopt;
  text = trim(text.substr(0, text.find_last_not_of('*', close) + 1));
  return TuningComment{mark, text, opens ? "" : "*/"};
}

bool is_letter_or_digit(unsigned char c) { return std::isalnum(c) != 0; }

// Whether the word between these two parts of a line is a mark, perhaps misspelt, that no word precedes in
// its comment or that a range follows. So prose may mention a mark, and CCCL's %//RANGE//% turns a range off.
bool is_meant_as_mark(std::string_view before, bool is_upper_case, std::string_view after) {
  const bool is_in_comment =
      contains(before, "//") || contains(before, "/*") || trim(before).starts_with('*');
  const bool touches_both = before.ends_with('%') && after.starts_with('%');
  const bool touches_one = before.ends_with('%') || after.starts_with('%');
  const bool stands_between = trim(before).ends_with('%') && trim(after).starts_with('%');
  if (!touches_both && !(is_in_comment && (stands_between || (is_upper_case && touches_one)))) return false;
  for (const char* opener : {"//", "/*"}) {
    if (contains(before, opener)) before.remove_prefix(before.rfind(opener));
  }
  static const Regex has_range(R"([^:]*\d:-?\d+:\d)");
  return std::ranges::none_of(before, is_letter_or_digit) || has_range.matches(after);
}

// Whether a line that is no tuning comment was probably meant as one.
bool resembles_tuning_comment(std::string_view line) {
  const std::string lower = lowercase(line);
  for (const std::string_view word : {"RANGE", "WHERE", "INPUT"}) {
    const std::string sought = lowercase(word);
    for (size_t at = lower.find(sought); at != std::string::npos; at = lower.find(sought, at + 1)) {
      if (is_meant_as_mark(line.substr(0, at), line.substr(at).starts_with(word),
                           line.substr(at + word.size())))
        return true;
    }
  }
  return false;
}

Parameter parameter_in(std::string_view text) {
  text = trim(text.substr(0, text.find("//")));
  const auto take_word = [&] {
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    text = trim(text.substr(word.size()));
    return word;
  };
  const std::string_view macro = take_word();
  const std::string_view label = take_word();
  if (text.empty() || contains(label, "=") || contains(text, "|"))
    throw Error("write it as // %RANGE% MACRO label first:last:step");
  return Parameter::parse(fmt::format("{}|{}={}", macro, label, text));
}

// Runs `read`, and puts the line in front of any error.
template <class Read>
void read_comment_line(std::string_view line, Read read) {
  try {
    read();
  } catch (const Error& cause) {
    throw Error("malformed '{}': {}", one_line(trim(line)), cause.what());
  }
}

}  // namespace

Space read_tuning_comments(std::string_view source) {
  Space space;
  std::vector<std::string_view> condition_lines;
  for_each_source_line(source, [&](std::string_view line) {
    read_comment_line(line, [&] {
      const std::optional<TuningComment> comment = tuning_comment_in(line);
      if (!comment && resembles_tuning_comment(line)) {
        throw Error(
            "begin a line of its own with // %RANGE%, // %WHERE% or // %INPUT%, or turn it off as // "
            "%//RANGE//% or // %//WHERE//%");
      }
      if (!comment || comment->mark == input_mark) return;
      if (comment->mark == where_mark) {
        space.conditions.push_back(replace_all(comment->text, "\t", " "));
        condition_lines.push_back(line);
      } else {
        space.parameters.push_back(parameter_in(comment->text));
        Space::parse(space.text());  // It refuses a macro or label that is used twice.
      }
    });
  });
  // A condition may stand above the ranges that it names.
  for (size_t i = 0; i < condition_lines.size(); ++i)
    read_comment_line(condition_lines[i], [&] { parse_condition(space.conditions[i], space); });
  return space;
}

std::vector<std::string> declared_inputs(std::string_view source) {
  std::vector<std::string> paths;
  for_each_source_line(source, [&](std::string_view line) {
    const std::optional<TuningComment> comment = tuning_comment_in(line);
    if (comment && comment->mark == input_mark) paths.emplace_back(comment->text);
  });
  return paths;
}

std::string strip_tuning_comments(std::string_view source) {
  std::string rest;
  rest.reserve(source.size());
  for_each_source_line(source, [&](std::string_view line) {
    const std::optional<TuningComment> comment = tuning_comment_in(line);
    if (!comment) {
      rest += line;
    } else if (!comment->unpaired.empty()) {
      rest.append(comment->unpaired).append(line.substr(line.find_last_not_of("\r\n") + 1));
    }
  });
  return rest;
}

}  // namespace tunedb
