#include <fmt/format.h>

#include "report/dispatch/emit.hpp"
#include "report/dispatch/rows.hpp"
#include "report/json_text.hpp"
#include "util/text.hpp"

namespace tunedb::dispatch {
namespace {

constexpr std::string_view python_text =
    R"py("""A dispatch table, made by `tunedb dispatch` from the results in SOURCES. Do not edit it."""

SOURCES = [
    {sources},
]
AXES = {axes}
VARIANTS = {{
{variants}}}


def _text(value) -> str:
    """Returns what stands for a value in the results. A type or a function stands under its name."""
    return str(int(value) if isinstance(value, bool) else getattr(value, "__name__", value))


def choose(**axes) -> dict:
    """Returns the parameters for these values of the AXES, by the rules of `choose_variant`."""
    return dict(VARIANTS[choose_variant(**axes)])


def choose_variant(**axes) -> str:
    """Returns the label of the variant for these values of the AXES.

    `{device}` is the name of the GPU, and `{architecture}` its compute capability: 90, (9, 0) or "sm_90".
    The rule is that of the same model, or else of the same architecture, or else the default.
    """
    device = str(axes.pop("{device}", None) or "").replace("NVIDIA ", "")
    architecture = "".join(filter(str.isdigit, str(axes.pop("{architecture}", None))))
    for name in axes:
        if name not in AXES:
            raise TypeError(f"there is no axis {{name!r}}; the axes are {{AXES}}")
    rule = _BY_DEVICE.get(device) or _BY_ARCHITECTURE.get(architecture) or _rule_{last}
    try:
        return rule(axes)
    except KeyError as missing:
        raise TypeError(f"the choice depends on the axis {{missing}}; give its value") from None
{rules}

_BY_DEVICE: dict = {{{by_device}}}
_BY_ARCHITECTURE: dict = {{{by_architecture}}}
)py";

std::string python_tuple(std::vector<std::string> texts) {
  for (std::string& text : texts) text = json_of_cell(text);
  return '(' + join(texts, ", ") + (texts.size() == 1 ? ",)" : ")");
}

std::string python_condition(const RuleRow& row, const std::vector<RuleAxis>& axes) {
  std::vector<std::string> parts;
  for (const Term& term : terms_of(row, axes)) {
    const std::string name = json_of_cell(axes[term.axis].name);
    parts.push_back(term.is_numeric() ? fmt::format("float(axes[{}]) {} {}", name, term.sign(), term.number)
                                      : fmt::format("_text(axes[{}]) {} {}", name,
                                                    term.kind == Term::Kind::among ? "in" : "not in",
                                                    python_tuple(term.texts)));
  }
  return join(parts, " and ");
}

std::string python_rule(const Table& table, size_t index) {
  std::string text = fmt::format("\n\ndef _rule_{}(axes):\n", index);
  const std::vector<RuleRow> rows = rows_of(table.rules[index].rule);
  for (const RuleRow& row : rows) {
    if (&row != &rows.back())
      text += fmt::format("    if {}:\n    ", python_condition(row, table.times.axes()));
    text += fmt::format("    return {}\n", json_of_cell(table.times.variants()[row.leaf->variant]));
  }
  return text;
}

std::string python_variant(const Table& table, size_t variant) {
  std::vector<std::string> entries;
  const Space space = table.times.cases().front().space().value_or(Space());
  for (const auto& [name, value] : parameters_of(table, variant)) {
    const auto literal = space.python_literals.find(name + '=' + text_of(value));
    const std::string plain =
        std::holds_alternative<std::string>(value) ? json_of_cell(text_of(value)) : text_of(value);
    entries.push_back(json_of_cell(name) + ": " +
                      (literal != space.python_literals.end() ? literal->second : plain));
  }
  return fmt::format("    # {}\n    {}: {{{}}},\n", check_of(table, variant),
                     json_of_cell(table.times.variants()[variant]), join(entries, ", "));
}

}  // namespace

std::string python_module(const Table& table) {
  std::vector<std::string> axes;
  for (const RuleAxis& axis : table.times.axes()) axes.push_back(axis.name);
  const auto unlike_any_axis = [&](std::string keyword) {
    while (contains(axes, keyword)) keyword += '_';
    return keyword;
  };
  std::string variants;
  for (const size_t variant : table.variants) variants += python_variant(table, variant);
  std::string rules;
  for (size_t i = 0; i < table.rules.size(); ++i) rules += python_rule(table, i);
  std::string by_device;
  for (const auto& [name, rule] : rules_by_device_name(table))
    by_device += fmt::format("\n    {}: _rule_{},", json_of_cell(name), rule);
  std::string by_architecture;
  for (size_t i = 0; i < table.rules.size(); ++i) {
    if (table.rules[i].architecture != 0)
      by_architecture += fmt::format("\n    \"{}\": _rule_{},", table.rules[i].architecture, i);
  }
  const auto ended = [](const std::string& entries) { return entries.empty() ? "" : entries + '\n'; };
  return fmt::format(python_text, fmt::arg("sources", join(json_sources(table), ",\n    ")),
                     fmt::arg("axes", python_tuple(axes)), fmt::arg("variants", variants),
                     fmt::arg("device", unlike_any_axis("device")),
                     fmt::arg("architecture", unlike_any_axis("architecture")),
                     fmt::arg("last", table.rules.size() - 1), fmt::arg("rules", rules),
                     fmt::arg("by_device", ended(by_device)),
                     fmt::arg("by_architecture", ended(by_architecture)));
}

}  // namespace tunedb::dispatch
