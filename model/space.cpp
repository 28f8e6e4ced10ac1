#include "model/space.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "model/value_list.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr int64_t largest_value = 1'000'000'000'000;
constexpr size_t most_ranges = 256;
constexpr size_t most_value_bytes = size_t{64} << 10;

[[noreturn]] void refuse_range(std::string_view text, std::string_view cause) {
  throw Error(
      "bad range '{}': {}; write // %RANGE% MACRO label first:last:step in the source, or list the values",
      one_line(text), cause);
}

std::optional<int64_t> code_spelled(const Parameter& parameter, std::string_view spelling) {
  if (parameter.listed.empty()) return parse_integer(spelling);
  const auto found = std::ranges::find(parameter.spellings, spelling);
  if (found == parameter.spellings.end()) return std::nullopt;
  return found - parameter.spellings.begin();
}

void assign_list(Parameter& parameter, std::vector<Value> values) {
  parameter = {parameter.macro, parameter.label, 0, std::ssize(values) - 1, 1, std::move(values)};
  if (parameter.is_ordered()) std::ranges::sort(parameter.listed, ValueOrder());
  std::ranges::transform(parameter.listed, std::back_inserter(parameter.spellings), spelling_in_label);
}

void set_list(Parameter& parameter, std::vector<Value> values) {
  if (values.empty()) throw Error("it has no values");
  if (values.size() > most_listed_values)
    throw Error("the limit is {} in a list", count_of(most_listed_values, "value"));
  std::set<Value, ValueOrder> distinct;
  std::set<std::string> spellings;
  for (const Value& value : values) {
    const auto* const text = std::get_if<std::string>(&value);
    if (text == nullptr && !std::isfinite(number_in(value))) throw Error("a number must be finite");
    if (text != nullptr && (text->size() > most_value_bytes || text->find('\0') != std::string::npos))
      throw Error("a value may have up to {} KiB, and no NUL character", most_value_bytes >> 10);
    if (!distinct.insert(value).second)
      throw Error("the value '{}' is listed twice", one_line(text_of(value), 60));
    if (!spellings.insert(spelling_in_label(value)).second)
      throw Error("the value '{}' would have another's label", one_line(text_of(value), 60));
  }
  assign_list(parameter, std::move(values));
}

void widen(Parameter& parameter, const std::set<Value>& tried) {
  const auto is_whole = [](const Value& value) { return std::holds_alternative<int64_t>(value); };
  if (parameter.listed.empty() && std::ranges::all_of(tried, is_whole)) return;
  std::vector<Value> values = parameter.listed;
  std::ranges::set_difference(tried, std::set(values.begin(), values.end()), std::back_inserter(values));
  assign_list(parameter, std::move(values));
}

void set_whole_range(Parameter& parameter, const std::vector<std::string_view>& parts) {
  const auto number = [&](size_t index) {
    const auto value = parse_integer(trim(parts[index]));
    if (!value || *value < -largest_value || *value > largest_value)
      throw Error("'{}' is not a whole number within 10^12 (a step that multiplies is written as *2)",
                  one_line(parts[index]));
    return *value;
  };
  parameter.first = number(0);
  parameter.last = number(1);
  parameter.step = number(2);
  if (parameter.step <= 0) throw Error("the step must be positive");
  if (parameter.last < parameter.first) throw Error("it ends before it starts");
}

// A range that a stray cell follows, or one with a slip in it, must not pass for a list.
void set_values(Parameter& parameter, std::string_view values) {
  values = trim(values);
  const bool begins_with_quote = values.starts_with('"') || values.starts_with('\'');
  if (begins_with_quote || contains(values, ",") || parse_real(values))
    return set_list(parameter, parse_value_list(values));
  const auto parts = split(values, ':');
  if (parts.size() != 3) throw Error("it needs three numbers, values with commas between, or text in quotes");
  const auto is_real = [](std::string_view part) {
    return part.find_first_of(".eE*") != std::string_view::npos;
  };
  if (!is_real(parts[0]) && !is_real(parts[2])) return set_whole_range(parameter, parts);
  set_list(parameter, values_of_range(parts[0], parts[1], parts[2]));
}

Parameter parameter_named(const std::string& name) {
  if (!is_word(name, "_")) throw Error("a name holds only letters, digits and '_'");
  return {"TUNE_" + name, name};
}

// Splits at each comma that is followed by a macro and a bar, outside of quotes.
std::vector<std::string> entries_of_space(std::string_view text) {
  std::vector<std::string> entries;
  while (!text.empty()) {
    size_t end = 0;
    for (bool is_quoted = false; end < text.size() && (is_quoted || text[end] != ','); ++end) {
      if (text[end] == '"') is_quoted = !is_quoted;
      if (text[end] == '\\' && is_quoted) ++end;
    }
    const std::string_view part = text.substr(0, end);
    text.remove_prefix(std::min(end + 1, text.size()));
    if (trim(part).empty()) continue;
    if (entries.empty() || part.find('|') < part.find('"')) {
      entries.emplace_back(trim(part));
    } else {
      entries.back().append(",").append(part);
    }
  }
  return entries;
}

std::optional<Value> value_in_space(const Space& space, std::string_view spelling) {
  if (auto value = value_spelled(spelling)) return value;
  for (const Parameter& parameter : space.parameters) {
    if (const auto code = code_spelled(parameter, spelling)) return parameter.value(*code);
  }
  const auto former = std::ranges::find(space.former_values, spelling, spelling_in_label);
  return former == space.former_values.end() ? std::nullopt : std::optional(*former);
}

}  // namespace

Parameter Parameter::parse(std::string_view text) {
  const size_t bar = text.find('|');
  const size_t equals = text.find('=', bar);
  if (equals == std::string_view::npos) refuse_range(text, "it is not MACRO|label=first:last:step");
  Parameter parameter{std::string(trim(text.substr(0, bar))),
                      std::string(trim(text.substr(bar + 1, equals - bar - 1)))};
  if (!is_word(parameter.macro, "_")) refuse_range(text, "the macro is not an identifier");
  if (!is_word(parameter.label, "_-")) refuse_range(text, "a label holds only letters, digits, '_' and '-'");
  try {
    set_values(parameter, text.substr(equals + 1));
  } catch (const Error& cause) {
    refuse_range(text, cause.what());
  }
  return parameter;
}

Parameter Parameter::of_values(const std::string& name, std::vector<Value> values) {
  Parameter parameter = parameter_named(name);
  set_list(parameter, std::move(values));
  return parameter;
}

Parameter Parameter::of_range(const std::string& name, std::string_view values) {
  Parameter parameter = parameter_named(name);
  set_values(parameter, values);
  return parameter;
}

std::string Parameter::text() const { return fmt::format("{}|{}={}", macro, label, values_text()); }

std::string Parameter::values_text() const {
  return listed.empty() ? fmt::format("{}:{}:{}", first, last, step) : value_list_text(listed);
}

std::optional<int64_t> Parameter::code_of(const Value& value) const {
  if (listed.empty()) {
    const double number = number_in(value);
    const bool is_whole = std::abs(number) <= largest_value && number == std::floor(number);
    const auto code = is_whole ? static_cast<int64_t>(number) : 0;
    return is_whole && holds(code) ? std::optional(code) : std::nullopt;
  }
  const ValueOrder precedes;
  const auto found = std::ranges::find_if(
      listed, [&](const Value& other) { return !precedes(other, value) && !precedes(value, other); });
  return found == listed.end() ? std::nullopt : std::optional(found - listed.begin());
}

Value Parameter::value(int64_t code) const {
  return listed.empty() ? Value(code) : listed.at(static_cast<size_t>(code));
}

bool Parameter::is_ordered() const {
  return std::ranges::none_of(listed, [](const Value& v) { return std::holds_alternative<std::string>(v); });
}

Space Space::parse(std::string_view text) {
  Space space;
  for (const std::string& entry : entries_of_space(text)) {
    Parameter parameter = Parameter::parse(entry);
    if (space.parameters.size() == most_ranges)
      refuse_range(entry, fmt::format("the limit is {} ranges", most_ranges));
    for (const Parameter& earlier : space.parameters) {
      if (earlier.label == parameter.label || earlier.macro == parameter.macro)
        refuse_range(entry, "its macro or label is used twice");
    }
    space.parameters.push_back(std::move(parameter));
  }
  return space;
}

std::string Space::text() const {
  std::vector<std::string> parts = mapped(parameters, &Parameter::text);
  return join(parts, ",");
}

double Space::size() const {
  double product = parameters.empty() ? 0 : 1;
  for (const Parameter& parameter : parameters) product *= static_cast<double>(parameter.size());
  return product;
}

std::string Space::exact_size() const {
  std::string digits = parameters.empty() ? "0" : "1";  // the least significant first
  for (const Parameter& parameter : parameters) {
    uint64_t carry = 0;
    for (size_t i = 0; i < digits.size() || carry > 0; ++i) {
      if (i == digits.size()) digits += '0';
      carry += static_cast<uint64_t>(digits[i] - '0') * parameter.size();
      digits[i] = static_cast<char>('0' + carry % 10);
      carry /= 10;
    }
  }
  return {digits.rbegin(), digits.rend()};
}

std::string Space::label(const Variant& variant) const {
  std::string text;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    text.append(i > 0 ? "." : "").append(parameter.label).append("_");
    text.append(parameter.listed.empty() ? std::to_string(variant[i])
                                         : parameter.spellings.at(static_cast<size_t>(variant[i])));
  }
  return text;
}

std::optional<Variant> Space::variant(std::string_view label) const {
  const std::vector<std::string_view> parts = split(label, '.');
  if (parameters.empty() || parts.size() != parameters.size()) return std::nullopt;
  Variant codes;
  for (const Parameter& parameter : parameters) {
    const auto part = std::ranges::find_if(parts, [&](std::string_view text) {
      return text.rfind('_') == parameter.label.size() && text.starts_with(parameter.label);
    });
    const auto code = part == parts.end() ? std::nullopt
                                          : code_spelled(parameter, part->substr(parameter.label.size() + 1));
    if (!code) return std::nullopt;
    codes.push_back(*code);
  }
  return codes;
}

bool Space::holds(const Variant& variant) const {
  if (!listed.empty()) return listed.contains(variant);
  return std::ranges::equal(parameters, variant,
                            [](const Parameter& parameter, int64_t code) { return parameter.holds(code); });
}

std::optional<Variant> Space::base_variant() const {
  if (parameters.empty() || base_values.size() != parameters.size()) return std::nullopt;
  Variant codes;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const std::optional<int64_t> code = parameters[i].code_of(base_values[i]);
    // A program gets the text of a value, and 1.0 is not the same program as 1.
    if (!code || text_of(parameters[i].value(*code)) != text_of(base_values[i])) return std::nullopt;
    codes.push_back(*code);
  }
  return codes;
}

NamedValues Space::values_of(const Variant& variant) const {
  NamedValues values;
  for (size_t i = 0; i < parameters.size(); ++i)
    values.emplace_back(parameters[i].label, parameters[i].value(variant[i]));
  return values;
}

NamedValues Space::values_in(std::string_view label) const {
  NamedValues values;
  if (label == base_label) {
    for (size_t i = 0; i < std::min(parameters.size(), base_values.size()); ++i)
      values.emplace_back(parameters[i].label, base_values[i]);
    return values;
  }
  for (const std::string_view part : split(label, '.')) {
    const size_t cut = part.rfind('_');
    auto value = cut == std::string_view::npos ? std::nullopt : value_in_space(*this, part.substr(cut + 1));
    if (!value) return {};
    values.emplace_back(part.substr(0, cut), std::move(*value));
  }
  // A name such as "my_kernel" is no parameter with a value, unless the space says so.
  const bool is_name = values.size() == 1 && std::holds_alternative<std::string>(values[0].second) &&
                       !contains(parameters, values[0].first, &Parameter::label);
  return is_name ? NamedValues{} : values;
}

Space Space::widened(const std::vector<std::string_view>& labels) const {
  Space wide = *this;
  wide.listed.clear();
  std::map<std::string, std::set<Value>> tried;
  for (const std::string_view label : labels) {
    if (label == base_label) continue;
    const bool names_parameters = wide.parameters.empty();
    for (auto& [name, value] : values_in(label)) {
      if (names_parameters) wide.parameters.push_back({"", name});
      tried[name].insert(std::move(value));
    }
  }
  for (Parameter& parameter : wide.parameters) widen(parameter, tried[parameter.label]);
  return wide;
}

}  // namespace tunedb
