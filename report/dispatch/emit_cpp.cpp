#include <fmt/core.h>

#include <algorithm>

#include "report/dispatch/emit.hpp"
#include "report/dispatch/rows.hpp"
#include "util/hash.hpp"
#include "util/text.hpp"

namespace tunedb::dispatch {
namespace {

// These are the keywords, and the macros that compilers and the C library define with ordinary names.
constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t "
    "class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue "
    "decltype default delete do double dynamic_cast else enum explicit export extern false float for friend "
    "goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private "
    "protected public register reinterpret_cast requires return short signed sizeof static static_assert "
    "static_cast struct switch template this thread_local throw true try typedef typeid typename typeof "
    "union unsigned using virtual void volatile wchar_t while xor xor_eq EOF NULL errno linux std stderr "
    "stdin stdout unix ";

constexpr std::string_view cpp_template = R"(
#include <cstdint>
#include <string_view>

namespace {namespace} {{

// What the choice may depend on.
struct Axes {{
{axes}}};

// The values of one variant.
struct Parameters {{
{parameters}  std::string_view variant{{}};
  bool is_base{{}};
}};

inline constexpr int variant_count = {count};
inline constexpr Parameters variants[variant_count] = {{
{variants}}};

// The same values as constants, for the arguments of a template.
template <int Index>
struct Variant;
{constants}
// The place in `variants` of the one to use. `device` is the GPU's name, and `architecture` its compute
// capability, as 90. The rule is that of the same model, or else of the same architecture, or else the default.
constexpr int index_of([[maybe_unused]] const Axes& axes, [[maybe_unused]] std::string_view device = {{}},
                       [[maybe_unused]] int architecture = 0) {{
{rules}}}

constexpr Parameters choose(const Axes& axes, std::string_view device = {{}}, int architecture = 0) {{
  return variants[index_of(axes, device, architecture)];
}}

// Returns function(Variant<I>{{}}) for the one to use.
template <class Function>
constexpr decltype(auto) call(const Axes& axes, Function&& function, std::string_view device = {{}},
                              int architecture = 0) {{
  switch (index_of(axes, device, architecture)) {{
{cases}  }}
}}

}}  // namespace {namespace}
)";

// A member of `Parameters`. Its type holds every value that the parameter can have, so it stays the same
// whichever are chosen.
struct ParameterField {
  std::string label;
  std::string name;
  RuleAxis::Kind kind = RuleAxis::Kind::whole;
};

const char* cpp_type(RuleAxis::Kind kind) {
  return kind == RuleAxis::Kind::whole  ? "std::int64_t"
         : kind == RuleAxis::Kind::real ? "double"
                                        : "std::string_view";
}

std::vector<ParameterField> fields_of(const Table& table) {
  std::vector<ParameterField> fields;
  std::set<std::string> taken = {"variant", "is_base", "Variant", "Parameters"};
  const auto add = [&](const std::string& label, const Value& value) {
    auto field = std::ranges::find(fields, label, &ParameterField::label);
    if (field == fields.end()) field = fields.insert(field, {label, cpp_identifier(label, taken)});
    if (std::holds_alternative<std::string>(value)) field->kind = RuleAxis::Kind::text;
    if (std::holds_alternative<double>(value)) field->kind = std::max(field->kind, RuleAxis::Kind::real);
  };
  for (const Case& one : table.times.cases()) {
    const Space space = one.tried_space();
    for (const Parameter& parameter : space.parameters) {
      add(parameter.label, parameter.value(parameter.first));
      for (const Value& value : parameter.listed) add(parameter.label, value);
    }
    for (const auto& [label, value] : one.values_in(base_label)) add(label, value);
  }
  for (const size_t variant : table.variants) {
    for (const auto& [label, value] : parameters_of(table, variant)) add(label, value);
  }
  return fields;
}

// Writes the parts of one header.
class HeaderWriter {
public:
  explicit HeaderWriter(const Table& table) : table_(table), fields_(fields_of(table)) {
    std::set<std::string> taken = {"Axes"};
    for (const RuleAxis& axis : table.times.axes()) axis_names_.push_back(cpp_identifier(axis.name, taken));
  }

  std::string body(const std::string& in_namespace) const {
    std::string axes;
    for (size_t i = 0; i < axis_names_.size(); ++i)
      axes += fmt::format("  {} {}{{}};\n", cpp_type(table_.times.axes()[i].kind), axis_names_[i]);
    std::string parameters;
    for (const ParameterField& field : fields_)
      parameters += fmt::format("  {} {}{{}};\n", cpp_type(field.kind), field.name);
    std::string variants;
    std::string constants;
    std::string cases;
    for (size_t i = 0; i < table_.variants.size(); ++i) {
      add_variant(i, variants, constants);
      cases += fmt::format("    {}: return function(Variant<{}>{{}});\n",
                           i + 1 < table_.variants.size() ? fmt::format("case {}", i) : "default", i);
    }
    return fmt::format(cpp_template, fmt::arg("namespace", in_namespace), fmt::arg("axes", axes),
                       fmt::arg("parameters", parameters), fmt::arg("count", table_.variants.size()),
                       fmt::arg("variants", variants), fmt::arg("constants", constants),
                       fmt::arg("rules", rules()), fmt::arg("cases", cases));
  }

private:
  // A value that base does not declare is no constant, so that no template is silently given a zero.
  void add_variant(size_t index, std::string& variants, std::string& constants) const {
    const size_t variant = table_.variants[index];
    const NamedValues values = parameters_of(table_, variant);
    std::vector<std::string> initializers;
    constants += fmt::format("template <>\nstruct Variant<{}> {{\n", index);
    const auto add = [&](const char* type, const std::string& name, std::string literal) {
      constants += fmt::format("  static constexpr {} {} = {};\n", type, name, literal);
      initializers.push_back(std::move(literal));
    };
    for (const ParameterField& field : fields_) {
      const auto found =
          std::ranges::find_if(values, [&](const auto& entry) { return entry.first == field.label; });
      if (found == values.end()) {
        initializers.emplace_back("{}");
      } else {
        const std::string text =
            text_of(field.kind == RuleAxis::Kind::real ? Value(number_in(found->second)) : found->second);
        add(cpp_type(field.kind), field.name, field.kind == RuleAxis::Kind::text ? cpp_string(text) : text);
      }
    }
    add("std::string_view", "variant", cpp_string(table_.times.variants()[variant]));
    add("bool", "is_base", variant == 0 ? "true" : "false");
    constants += "};\n";
    variants += fmt::format("    // {}\n    {{{}}},\n", check_of(table_, variant), join(initializers, ", "));
  }

  std::string condition(const RuleRow& row) const {
    std::vector<std::string> parts;
    for (const Term& term : terms_of(row, table_.times.axes())) {
      const std::string start = fmt::format("axes.{} {} ", axis_names_[term.axis], term.sign());
      std::vector<std::string> tests;
      if (term.is_numeric()) tests.push_back(start + term.number);
      for (const std::string& text : term.texts) tests.push_back(start + cpp_string(text));
      parts.push_back(term.kind == Term::Kind::among && tests.size() > 1 ? '(' + join(tests, " || ") + ')'
                                                                         : join(tests, " && "));
    }
    return join(parts, " && ");
  }

  std::string statements(const Rule& rule, std::string_view indent) const {
    std::string text;
    const std::vector<RuleRow> rows = rows_of(rule);
    for (const RuleRow& row : rows) {
      text +=
          fmt::format("{}{}return {};\n", indent, &row == &rows.back() ? "" : "if (" + condition(row) + ") ",
                      std::ranges::find(table_.variants, row.leaf->variant) - table_.variants.begin());
    }
    return text;
  }

  std::string rules() const {
    std::string text;
    if (table_.rules.size() > 1)
      text = "  if (device.substr(0, 7) == \"NVIDIA \") device.remove_prefix(7);\n";
    const auto names = rules_by_device_name(table_);
    for (size_t i = 0; i + 1 < table_.rules.size(); ++i) {
      const DeviceRule& device_rule = table_.rules[i];
      std::vector<std::string> tests;
      if (device_rule.architecture != 0)
        tests.push_back(fmt::format("architecture == {}", device_rule.architecture));
      for (const auto& [name, rule] : names) {
        if (rule == i) tests.push_back("device == " + cpp_string(name));
      }
      if (!tests.empty())
        text +=
            fmt::format("  if ({}) {{\n{}  }}\n", join(tests, " || "), statements(device_rule.rule, "    "));
    }
    return text + statements(table_.rules.back().rule, "  ");
  }

  const Table& table_;
  std::vector<ParameterField> fields_;
  std::vector<std::string> axis_names_;
};

}  // namespace

std::string cpp_string(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    // Two question marks could begin a trigraph.
    if (c == '"' || c == '\\' || c == '?') literal += '\\';
    literal += c >= ' ' && c <= '~' ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return literal + '"';
}

std::string cpp_identifier(std::string_view text, std::set<std::string>& taken) {
  std::string name = as_word(std::string(text));
  if (name.empty() || std::isdigit(name.front()) != 0 || name.starts_with("__")) name.insert(0, "n");
  while (contains(reserved_words, ' ' + name + ' ') || !taken.insert(name).second) name += '_';
  return name;
}

bool is_cpp_namespace(std::string_view text) {
  const std::string dotted = replace_all(text, "::", ".");
  return !text.empty() && !contains(text, ".") &&
         std::ranges::all_of(split(dotted, '.'), [](std::string_view part) {
           std::set<std::string> none;
           return cpp_identifier(part, none) == part;
         });
}

std::string default_namespace(const Table& table) {
  std::set<std::string> none;
  return "tunedb_dispatch::" + cpp_identifier(table.benchmark(), none);
}

// The guard depends on the contents, so two different tables of one name are an error, and neither is
// ignored.
std::string cpp_header(const Table& table, const std::string& in_namespace) {
  std::string sources;
  // JSON holds no line break, and ends in a brace, so it cannot leave the comment.
  for (const std::string& source : json_sources(table))
    sources += "//   " + replace_all(source, "?", "\\u003f") + '\n';
  const std::string body = HeaderWriter(table).body(in_namespace);
  return fmt::format(
      "// A dispatch table in C++17. Do not edit it. `tunedb dispatch` made it from these results:\n{0}"
      "#ifndef TUNEDB_DISPATCH_{1:016X}\n#define TUNEDB_DISPATCH_{1:016X}\n{2}\n#endif\n",
      sources, hash64(body, 0), body);
}

}  // namespace tunedb::dispatch
