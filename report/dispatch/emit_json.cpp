#include <fmt/core.h>

#include "model/sweep.hpp"
#include "report/dispatch/emit.hpp"
#include "report/dispatch/rows.hpp"
#include "report/json_text.hpp"
#include "util/text.hpp"

namespace tunedb::dispatch {
namespace {

std::string json_lines(const std::vector<std::string>& items, size_t depth) {
  const std::string line_start = '\n' + std::string(2 * depth, ' ');
  return '[' + line_start + "  " + join(items, ',' + line_start + "  ") + line_start + ']';
}

std::string json_of_row(const Table& table, const RuleRow& row) {
  std::vector<std::string> terms;
  for (const Term& term : terms_of(row, table.times.axes())) {
    std::vector<std::string> texts = mapped(term.texts, json_of_cell);
    const char* const test = term.is_numeric()                ? term.sign()
                             : term.kind == Term::Kind::among ? "in"
                                                              : "not in";
    terms.push_back(fmt::format(R"({{"axis":{},"test":"{}","value":{}}})",
                                json_of_cell(table.times.axes()[term.axis].name), test,
                                term.is_numeric() ? term.number : '[' + join(texts, ",") + ']'));
  }
  return fmt::format(R"({{"when":[{}],"variant":{},"parameters":{}}})", join(terms, ","),
                     json_of_cell(table.times.variants()[row.leaf->variant]),
                     json_of_cell(parameters_of(table, row.leaf->variant)));
}

std::string json_of_rule(const Table& table, const DeviceRule& device_rule) {
  std::vector<std::string> rows;
  for (const RuleRow& row : rows_of(device_rule.rule)) rows.push_back(json_of_row(table, row));
  const auto text_or_null = [](std::string_view text) {
    return text.empty() ? "null" : json_of_cell(std::string(text));
  };
  return fmt::format(R"({{"device":{},"model":{},"architecture":{},"rows":{}}})",
                     text_or_null(device_rule.model), text_or_null(model_name(device_rule.model)),
                     device_rule.architecture == 0 ? "null" : std::to_string(device_rule.architecture),
                     json_lines(rows, 2));
}

}  // namespace

std::vector<std::string> json_sources(const Table& table) {
  std::vector<std::string> sources;
  for (const Sweep* sweep : table.times.devices()) {
    std::set<std::string_view> variants;
    size_t states = 0;
    size_t measurements = 0;
    for (size_t i = 0; i < table.times.cases().size(); ++i) {
      const Case& one = table.times.cases()[i];
      if (one.sweep != sweep) continue;
      states += table.times.baseline(i).states().size();
      for (const auto& [label, attempts] : one.variants) {
        variants.insert(label);
        for (const Attempt& attempt : attempts) measurements += attempt.trial->measurements.size();
      }
    }
    std::string& source = sources.emplace_back("{");
    append_member(source, "benchmark", sweep->benchmark);
    append_member(source, "device", sweep->device.name);
    append_member(source, "revision", sweep->label);
    append_member(source, "fingerprint", sweep->fingerprint);
    append_member(source, "toolkit", sweep->toolkit);
    append_member(source, "variants", count_cell(variants.size()));
    append_member(source, "states", count_cell(states));
    append_member(source, "measurements", count_cell(measurements));
    source += '}';
  }
  return sources;
}

std::string json_table(const Table& table) {
  std::vector<std::string> axes;
  for (const RuleAxis& axis : table.times.axes()) axes.push_back(json_of_cell(axis.name));
  std::vector<std::string> rules;
  rules.reserve(table.rules.size() + 1);
  for (const DeviceRule& device_rule : table.rules) rules.push_back(json_of_rule(table, device_rule));
  if (table.rules.size() == 1) rules.push_back(json_of_rule(table, {"", 0, table.rules.front().rule}));
  return fmt::format("{{\"benchmark\":{},\n  \"sources\":{},\n  \"axes\":[{}],\n  \"rules\":{}}}",
                     json_of_cell(table.benchmark()), json_lines(json_sources(table), 1), join(axes, ","),
                     json_lines(rules, 1));
}

}  // namespace tunedb::dispatch
