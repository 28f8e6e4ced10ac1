#include "model/variant_header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A type's C++ name, if it is recorded; otherwise the value itself.
std::optional<std::string> spelling_of(const Coordinate& coordinate, const std::vector<Subbench>& declared) {
  for (const Subbench& subbench : declared) {
    const Axis* const axis = subbench.axis(coordinate.axis);
    const auto index = axis != nullptr ? axis->find(coordinate) : std::nullopt;
    if (!index || axis->kind == AxisKind::unstated) continue;
    const std::string& description = axis->values[*index].description;
    return description.empty() ? coordinate.plain_value() : description;
  }
  return std::nullopt;
}

// Why the preprocessor would not take the text, as it is, for the whole body of a macro; empty if it would.
std::string_view flaw_as_macro_body(std::string_view text) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' && c != '\t'; }))
    return "it holds a line break or another control character";
  if (trim(text).ends_with('\\') || trim(text).ends_with("?\?/")) return "it ends in a backslash";
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view pair = text.substr(at, 2);
    const bool separates_digits = at > 0 && std::isdigit(static_cast<unsigned char>(text[at - 1])) != 0;
    if (quote != 0) {
      if (text[at] == quote) quote = 0;
      if (text[at] == '\\') ++at;
    } else if (text[at] == '"' || (text[at] == '\'' && !separates_digits)) {
      quote = text[at];
    } else if (pair == "//" || pair == "/*") {
      return "a part of it would be a comment";
    } else if (pair == "##") {
      return "## would join its parts";
    }
  }
  return quote == 0 ? "" : "it has a quote that is not closed";
}

std::string define_line(const std::string& text, const std::string& body) {
  const std::string name = as_word(text);
  if (const std::string_view flaw = flaw_as_macro_body(body); !flaw.empty()) {
    throw Error(
        "'{}' cannot be the value of the macro {}, because {}; `best --format json` gives it as text, and "
        "`dispatch --emit cpp` as a string",
        one_line(body), name, flaw);
  }
  return fmt::format("#define {} {}\n", name, body);
}

}  // namespace

std::string variant_header(const Space& space, const Variant& variant, const std::vector<Subbench>& declared,
                           const Point& workload, std::string_view suffix) {
  std::vector<Value> values;
  values.reserve(variant.size());
  for (size_t i = 0; i < variant.size(); ++i) values.push_back(space.parameters[i].value(variant[i]));
  return header_of_values(space, values, declared, workload, suffix);
}

std::string header_of_values(const Space& space, const std::vector<Value>& values,
                             const std::vector<Subbench>& declared, const Point& workload,
                             std::string_view suffix) {
  std::string header;
  for (size_t i = 0; i < values.size(); ++i)
    header += define_line(space.parameters[i].macro + std::string(suffix), text_of(values[i]));
  for (const Coordinate& coordinate : workload) {
    if (const auto spelling = spelling_of(coordinate, declared)) {
      header += define_line(fmt::format("TUNE_{}{}", unmarked(coordinate.axis), suffix), *spelling);
    }
  }
  return header;
}

}  // namespace tunedb
