#include <algorithm>
#include <ostream>

#include "query/commands.hpp"
#include "query/goal_flags.hpp"
#include "query/plot_flags.hpp"
#include "report/dispatch/emit.hpp"
#include "report/dispatch/rows.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb::query {
namespace {

using dispatch::Table;
using dispatch::TableOptions;

// Collects the code of each table, so that nothing is printed if one of them is refused.
class Emitter {
public:
  Emitter(std::string language, std::string in_namespace)
      : language_(std::move(language)), namespace_(std::move(in_namespace)) {}

  void add(const Table& table) {
    if (language_ == "json") return parts_.push_back(dispatch::json_table(table));
    const std::string name = language_ == "python" ? "module" : "namespace " + namespace_of(table);
    if (const auto [owner, is_new] = owners_.emplace(name, table.benchmark()); !is_new)
      throw UsageError("{} and {} cannot share one {}; choose one of them with -R or --revision",
                       owner->second, table.benchmark(), name);
    if (contains(table.variants, 0) && dispatch::parameters_of(table, 0).empty() &&
        table.times.variants().size() > 1) {
      log::warn("the table of {} picks base, which declares no values, so the code that uses it must {}",
                table.benchmark(), language_ == "python" ? "expect an empty dict" : "test `is_base`");
    }
    parts_.push_back(language_ == "python" ? dispatch::python_module(table)
                                           : dispatch::cpp_header(table, namespace_of(table)));
  }

  std::string text() const {
    return language_ == "json" ? '[' + join(parts_, ",\n") + "]\n" : join(parts_, "\n");
  }

private:
  std::string namespace_of(const Table& table) const {
    return namespace_.empty() ? dispatch::default_namespace(table) : namespace_;
  }

  std::string language_;
  std::string namespace_;
  std::map<std::string, std::string> owners_;  // It holds the benchmark that has each module or namespace.
  std::vector<std::string> parts_;
};

// The revisions come in the order in which they were first seen.
std::vector<std::vector<Sweep>> split_by_revision(const std::vector<Sweep>& sweeps) {
  std::vector<std::vector<Sweep>> revisions;
  std::map<std::pair<std::string, std::string>, size_t> places;
  for (const Sweep& sweep : sweeps) {
    const auto [place, is_new] = places.try_emplace({sweep.label, sweep.toolkit}, revisions.size());
    if (is_new) revisions.emplace_back();
    revisions[place->second].push_back(sweep);
  }
  return revisions;
}

int run_dispatch(Context& context) {
  const Arguments& arguments = context.arguments;
  check_dispatch_flags(arguments);
  const std::string language = arguments.text("--emit");
  if (language == "triton") {
    context.out << dispatch::triton_module(context.query_of_allowed());
    return 0;
  }
  const TableOptions options = table_options(arguments);
  Plots plots(context);

  const Query query = context.query_of_latest();
  Emitter emitter(language, arguments.text("--namespace"));
  bool has_table = false;
  const auto add_table = [&](const std::vector<Sweep>& sweeps) {
    const std::optional<Table> table = table_of(query, sweeps, options);
    if (!table) return;
    has_table = true;
    dispatch::warn_of_weaknesses(*table, options);
    if (!language.empty()) return emitter.add(*table);
    (arguments.has("--states") ? dispatch::write_states : dispatch::write_rules)(*table, context.output());
    if (plots.are_wanted()) plots.add(dispatch::charts_of(*table));
  };
  query.for_each_benchmark([&](const std::vector<Sweep>& sweeps) {
    if (arguments.text("--revision") != "all") return add_table(sweeps);
    std::ranges::for_each(split_by_revision(sweeps), add_table);
  });
  if (!has_table) throw Error("base has no results, so there is no table; see `tunedb status`");
  if (!language.empty()) context.out << emitter.text();
  plots.write();
  return 0;
}

}  // namespace

TableOptions table_options(const Arguments& arguments) {
  TableOptions options{arguments.fraction("--max-slowdown"), arguments.count("--max-variants"),
                       arguments.fraction("--noise-floor")};
  if (!arguments.has("--by")) return options;
  options.axes.emplace();
  for (const std::string& list : arguments.list("--by")) {
    for (const std::string_view name : split(list, ',')) options.axes->emplace_back(trim(name));
  }
  return options;
}

void check_dispatch_flags(const Arguments& arguments) {
  for (const char* other : {"--format", "--states", "--plot"}) arguments.refuse_together({"--emit", other});
  const std::string language =
      arguments.has("--emit") ? arguments.choice("--emit", {"cpp", "python", "json", "triton"}) : "";
  for (const char* other : {"--max-slowdown", "--max-variants", "--by", "--refine"}) {
    if (language == "triton" && arguments.has(other))
      throw UsageError("Triton compiles each key's own winner, so {} does not apply; leave it out", other);
  }
  if (arguments.has("--namespace") && language != "cpp")
    throw UsageError("--namespace is for a header; add --emit cpp");
  if (arguments.has("--namespace") && !dispatch::is_cpp_namespace(arguments.text("--namespace")))
    throw UsageError("--namespace cannot be '{}'; give a name such as my::tuning",
                     one_line(arguments.text("--namespace")));
}

std::optional<Table> table_of(const Query& query, const std::vector<Sweep>& sweeps,
                              const TableOptions& options) {
  std::vector<Case> cases = query.cases_in(sweeps);
  std::erase_if(cases, [&](const Case& one) { return !query.origin.takes(*one.sweep, sweeps); });
  auto table = dispatch::make_table(std::move(cases), states_in(query.selection), options);
  if (table) log::write(table->messages);
  return table;
}

CommandSpec dispatch_command() {
  return {.name = "dispatch",
          .operands = "[FILE...]",
          .summary = "Choose the fewest variants that serve all states, and the rule that picks one",
          .flags =
              Flags{{"--max-slowdown", "FRACTION",
                     "Keep each state this near to its best (default: 5%, unless --max-variants is given)"},
                    {"--max-variants", "K", "At most so many, with the least worst slowdown"},
                    {"--by", "AXIS,...", "The only axes that the rule may test; `device` alone leaves none",
                     true},
                    {"--states", "", "A row for each state instead"},
                    {"--emit", "cpp|python|json|triton",
                     "Print the table as a header, a module, data, or a module for Triton"},
                    {"--namespace", "NAME", "Of the header (default: tunedb_dispatch::BENCHMARK)"},
                    {"--noise-floor", "FRACTION",
                     "How much two measurements of one binary differ (default: 0.15%, or what repeats show)"},
                    where_flag()} +
              goal_flags() + plot_flags() + reading_flags(),
          .examples = {"tunedb dispatch --max-variants 3 --plot dispatch.svg",
                       "tunedb dispatch --refine --emit cpp > tuning.hpp",
                       "tunedb dispatch -R '.*histogram.even' --by SampleT"},
          .run = run_dispatch};
}

}  // namespace tunedb::query
