#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/value.hpp"

namespace tunedb {

inline constexpr std::string_view base_label = "base";

// One tuning parameter. Searches work on its integer codes: first, first + step, and so on up to and
// including last. A code is the value itself, unless the values are listed; then it is a place in the list.
struct Parameter {
  std::string macro;
  std::string label;
  int64_t first = 0;
  int64_t last = 0;
  int64_t step = 1;
  std::vector<Value> listed;
  std::vector<std::string> spellings;  // How each listed value stands in a label.

  // Reads "TUNE_ITEMS|ipt=7:24:1" or "TUNE_ACC|acc=float,double". Throws Error.
  static Parameter parse(std::string_view text);
  // These two make a parameter with the label `name` and the macro TUNE_name. They throw Error, with the
  // cause alone. A list of numbers is sorted, so `value(first)` need not be the value that was given first.
  static Parameter of_values(const std::string& name, std::vector<Value> values);
  // `values` is spelled as in a %RANGE% comment.
  static Parameter of_range(const std::string& name, std::string_view values);
  std::string text() const;
  // The part of `text` after the equals sign.
  std::string values_text() const;

  uint64_t size() const { return static_cast<uint64_t>((last - first) / step) + 1; }
  int64_t at(uint64_t index) const { return first + static_cast<int64_t>(index) * step; }
  bool holds(int64_t code) const { return code >= first && code <= last && (code - first) % step == 0; }
  Value value(int64_t code) const;
  // None if it is not among the values. Numbers are compared as numbers, so 1 finds 1.0.
  std::optional<int64_t> code_of(const Value& value) const;
  // Whether neighbouring codes stand for neighbouring values, which is not so of text.
  bool is_ordered() const;
  bool operator==(const Parameter&) const = default;
};

// A code for each parameter of a space.
using Variant = std::vector<int64_t>;

// Every combination of the parameters' values, of which there may be more than 2^64, or a list of some.
struct Space {
  std::vector<Parameter> parameters;
  std::vector<std::string> conditions;  // They come from %WHERE% comments; nothing here applies them.
  std::vector<Value> base_values;       // One for each parameter, or none if base does not declare them.
  // Text that was once listed, and that a stored label may hold in abridged form. The store keeps this.
  std::vector<Value> former_values;
  std::set<Variant> listed;  // If there are any, no other combination is a variant.
  // How Python spells what is not a plain number or text, such as None. The key of a value is "NAME=TEXT".
  std::map<std::string, std::string> python_literals;

  // Reads parameters that commas separate. Throws Error.
  static Space parse(std::string_view text);
  std::string text() const;

  // Without parameters there is only base, which is not counted.
  double size() const;
  std::string exact_size() const;

  std::string label(const Variant& variant) const;  // "ipt_19.tpb_512"
  // The label must give each parameter a value, in any order. A number may lie outside its range.
  std::optional<Variant> variant(std::string_view label) const;
  bool holds(const Variant& variant) const;
  // The variant that has base's values, and so is base. None unless all of those are among the parameters'.
  std::optional<Variant> base_variant() const;
  NamedValues values_of(const Variant& variant) const;
  // The typed values that a label stands for, whether or not they are still among the parameters'; for base,
  // its declared ones. Numbers are read even by an empty space. None if the label is not made of parameters.
  NamedValues values_in(std::string_view label) const;
  // The same space with the values that these labels have and its lists lack, so that `variant` reads them. A
  // space without parameters takes those of the first label that has any.
  Space widened(const std::vector<std::string_view>& labels) const;
  bool operator==(const Space&) const = default;
};

}  // namespace tunedb
