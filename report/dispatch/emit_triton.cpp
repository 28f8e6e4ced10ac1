#include "report/dispatch/emit.hpp"

#include <algorithm>
#include <map>

#include "analysis/winner.hpp"
#include "report/json_text.hpp"
#include "report/winner_text.hpp"
#include "util/text.hpp"

namespace tunedb::dispatch {
namespace {

std::string dict_of_config(const Case& one, std::string_view label, const Space& space) {
  if (label == base_label) label = space.python_literals.at("base at " + identity(one.workload));
  std::vector<std::string> entries;
  for (const auto& [name, value] : space.values_in(label)) {
    if (text_of(value) != "unset")
      entries.push_back(json_of_cell(name) + ": " + json_of_cell(text_of(value)));
  }
  return '{' + join(entries, ", ") + '}';
}

// The winner comes first. The others serve where a kernel's pruning rules it out, and are known to be right.
std::string row_of_key(const Case& one, const Winner& winner, const Space& space) {
  constexpr size_t most_configs = 8;
  std::vector<std::string> configs = {dict_of_config(one, winner.standing.variant, space)};
  for (const VariantResult& standing : rank(one, Baseline(one, every_state))) {
    if (standing.is_ranked() && standing.variant != winner.standing.variant && configs.size() < most_configs)
      configs.push_back(dict_of_config(one, standing.variant, space));
  }
  std::vector<std::string> axes;
  for (const Coordinate& coordinate : one.workload)
    axes.push_back(json_of_cell(std::string(unmarked(coordinate.axis))) + ": " +
                   json_of_cell(coordinate.value));
  return fmt::format(
      "        # The first wins, {}, and {}.\n        ({{{}}}, [\n            {},\n        ]),\n",
      winner.is_verified ? "verified" : "not verified", one_line(describe_check(winner)), join(axes, ", "),
      join(configs, ",\n            "));
}

}  // namespace

std::string triton_module(const Query& query) {
  static const std::map<std::string_view, std::string_view> lookup = {
#include "triton_table.inc"
  };
  // Two kernels may share a name, so every source counts. Of one source, the latest version of Triton does.
  std::map<std::string, std::map<std::string, std::pair<double, std::string>>> rows_by_kernel;
  query.for_each_case([&](const Case& one) {
    const std::optional<Space>& space = one.declaring_sweep().space;
    if (!space || !space->python_literals.contains("base at " + identity(one.workload))) return;
    const std::optional<Winner> winner = winner_of(one, every_state, {});
    if (!winner) return;
    const auto literal = [&](const char* key) { return json_of_cell(space->python_literals.at(key)); };
    auto& row = rows_by_kernel[fmt::format("({}, {}, {})", json_of_cell(one.sweep->benchmark),
                                           literal("source"), literal("model"))][identity(one.workload)];
    row = std::max(row, {one.declaring_sweep().last_run, row_of_key(one, *winner, *space)});
  });
  if (rows_by_kernel.empty())
    throw Error("no Triton kernel has a winner; tune some with `tunedb triton -- COMMAND`");
  std::string text = std::string(lookup.begin()->second) + "\n\nTABLES = {\n";
  for (const auto& [kernel, rows] : rows_by_kernel) {
    text += "    " + kernel + ": [\n";
    for (const auto& [key, row] : rows) text += row.second;
    text += "    ],\n";
  }
  return text + "}\nuse_tables(TABLES)\n";
}

}  // namespace tunedb::dispatch
