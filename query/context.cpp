#include "query/context.hpp"

#include <algorithm>

#include "driver/search/allowed.hpp"
#include "query/commits.hpp"
#include "query/goal_flags.hpp"
#include "query/range_finder.hpp"
#include "util/ranges.hpp"

namespace tunedb::query {
namespace {

// Files of results, with the ranges that they lack taken from a build directory.
class ResultsWithRanges : public Results {
public:
  ResultsWithRanges(const std::vector<std::string>& files, FolderNaming naming, fs::path directory)
      : Results(files, naming), finder_(std::move(directory)) {}

  std::vector<Sweep> read(const std::string& benchmark) override {
    std::vector<Sweep> sweeps = Results::read(benchmark);
    for (Sweep& sweep : sweeps) {
      if (!sweep.space) sweep.space = finder_.ranges_of(sweep);
    }
    return sweeps;
  }

private:
  RangeFinder finder_;
};

// One --where serves many benchmarks, but one that fits none is a mistake.
void require_fit(const std::vector<std::string>& conditions, const Query& query) {
  if (conditions.empty()) return;
  std::vector<Space> spaces;
  query.for_each_case([&](const Case& one) { spaces.push_back(one.tried_space()); });
  std::erase_if(spaces, [](const Space& space) { return space.parameters.empty(); });
  for (const std::string& condition : conditions) {
    for (const Space& space : spaces) {
      try {
        parse_condition(condition, space);
        break;
      } catch (const UnknownParameter&) {
        if (&space == &spaces.back()) throw;
      }
    }
  }
}

}  // namespace

Flags place_flags() {
  return {{"-C", "DIR", "Work in this build directory; other paths are then relative to it"},
          {"--db", "FILE", "The database (default: cccl_meta_bench.db)"}};
}

Flags selection_flags() {
  return {{"-R", "REGEX", "Benchmarks whose names match, from their start"},
          {"-b,--benchmark", "NAME", "A sub-benchmark", true},
          {"-a,--axis", "AXIS=VALUE",
           "Values on an axis: v, [v,w] or [first:last:step]; AXIS[pow2] for exponents", true}};
}

Flags format_flags() { return {{"--format", "md|csv|json", "How to print the results (default: md)"}}; }

Flag where_flag() {
  return {"--where", "EXPR", "Only variants that satisfy it, such as 'ipt * tpb <= 8192'", true};
}

Flags reading_flags() {
  return selection_flags() +
         Flags{
             {"--revision", "LABEL",
              "Only this revision or git commit; `latest` is the one measured last, and `all` is every one"},
             {"--device", "TEXT", "Only devices with this in their name"},
             {"--toolkit", "VERSION", "Only this CUDA toolkit"}} +
         format_flags() + place_flags();
}

Flags origin_flags(const std::string& revision_names) {
  Flags flags;
  for (Flag& flag : reading_flags()) {
    const bool is_revision = flag.key() == "--revision";
    if (is_revision) flag.names = revision_names;
    if (is_revision || flag.key() == "--device" || flag.key() == "--toolkit")
      flags.push_back(std::move(flag));
  }
  return flags;
}

Origin origin_of(const Context& context, const std::string& revision_flag) {
  const Arguments& arguments = context.arguments;
  const std::string revision = arguments.text(revision_flag) == "all" ? "" : arguments.text(revision_flag);
  return {revision, arguments.text("--device"), arguments.text("--toolkit"), hash_named(context, revision)};
}

fs::path Context::path(const fs::path& given) const {
  return arguments.has("-C") ? directory() / given : given;
}

fs::path Context::directory() const {
  fs::path named = arguments.text("-C", ".");
  if (!fs::is_directory(named)) throw Error("there is no directory {}; check -C", named.string());
  return named;
}

fs::path Context::database() const { return path(arguments.text("--db", "cccl_meta_bench.db")); }

std::vector<std::string> Context::files() const {
  std::vector<std::string> paths =
      mapped(arguments.operands, [&](const std::string& operand) { return path(operand).string(); });
  if (!paths.empty() || fixed_results != nullptr) return paths;
  if (fs::exists(database())) return {database()};
  throw Error("there is no {}; measure with `tunedb run`, name a file, or go to a build directory with -C",
              database().string());
}

fs::path Context::new_file(const fs::path& given) const {
  fs::path target = path(given);
  if (!fs::exists(target)) return target;
  for (const std::string& file : files()) {
    if (fs::exists(file) && fs::equivalent(file, target))
      throw Error("{} is what is being read; name another file to write", file);
  }
  if (is_database(target) && !arguments.has("--force")) {
    throw Error("{} is a database, which would be lost; name another file, or add --force", target.string());
  }
  return target;
}

Selection Context::selection() const {
  return Selection::parse(arguments.text("-R"), arguments.list("--benchmark"), arguments.list("--axis"));
}

Reader& Context::open(const std::vector<std::string>& paths) {
  if (fixed_results != nullptr) return *fixed_results;
  // Two folders that are opened one at a time are the sides of a comparison, which pairs their files by name.
  const auto names_folder = [&](const std::string& operand) { return fs::is_directory(path(operand)); };
  const bool is_side = paths.size() == 1 && arguments.operands.size() == 2 &&
                       std::ranges::all_of(arguments.operands, names_folder);
  const FolderNaming naming = is_side ? FolderNaming::by_file : FolderNaming::by_executable;
  return *readers_.emplace_back(std::make_unique<ResultsWithRanges>(paths, naming, directory()));
}

Query Context::query() {
  Selection chosen = selection();
  output();  // so that a mistyped format is refused before any reading
  return {open(files()), std::move(chosen), origin_of(*this, "--revision"), arguments.list("--variant")};
}

Query Context::query_of_allowed() {
  const GoalText flags = goal_flags_of(arguments);
  Query allowed = query();
  require_known_metrics(goal_from({.asked = flags}).metrics(), {&allowed.results}, allowed.selection);
  require_fit(arguments.list("--where"), allowed);
  allowed.narrow = [flags, further = arguments.list("--where")](Case& one) {
    one.goal = one.stored_goal(flags);
    keep_allowed(one, further);
  };
  return allowed;
}

Query Context::query_of_latest() {
  Query latest = query_of_allowed();
  latest.takes_only_latest = !arguments.has("--revision");
  return latest;
}

Output& Context::output() {
  if (!output_) {
    const std::string format = arguments.choice("--format", {"md", "csv", "json"});
    output_ = format == "md"    ? markdown_output(out, terminal)
              : format == "csv" ? csv_output(out)
                                : json_output(out);
  }
  return *output_;
}

void Context::finish_output() {
  if (output_) output_->finish();
}

}  // namespace tunedb::query
