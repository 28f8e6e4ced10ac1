#include "driver/targets/cmake/cccl/policy_probe.hpp"

#include <algorithm>

#include "driver/processes/diagnosis.hpp"
#include "driver/targets/cmake/cccl/injected_headers.hpp"
#include "model/variant_header.hpp"
#include "util/log.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// The variant's own command, changed to link a program too. That lacks NVBench, and ends before it needs it.
// The folder is given from the build directory, because nvcc splits a header's path at its spaces.
std::vector<std::string> command_of_probe(const Recipe& recipe, const std::string& target,
                                          const fs::path& folder) {
  if (recipe.compiles().size() != 1 || !recipe.is_separable())
    throw Error("{} is not compiled from one source by Ninja, as CCCL's benchmarks are", target);
  const std::vector<std::string>& compile_words = recipe.compiles().front().words;
  std::vector<std::string> words;
  for (auto word = std::ranges::find(compile_words, compiler_of(compile_words)); word != compile_words.end();
       ++word) {
    if (*word == "-o" || *word == "-MF" || *word == "-MT") {
      ++word;
    } else if (*word != "-c" && *word != "-MD" && !word->ends_with(target + ".h")) {
      words.push_back(*word);
    }
  }
  words.insert(words.end(),
               {"--pre-include", folder / "probe.h", "-w", "-Xcompiler=-fno-pic,-fno-pie,-no-pie", "-Xlinker",
                "--unresolved-symbols=ignore-all", "-o", folder / "probe"});
  return words;
}

// The text of the source, and of the headers that it includes by a relative path.
std::string text_of_benchmark(const fs::path& source, int depth = 0) {
  static const Regex include(R"re(^\s*#\s*include\s*"([^"]+)")re", Regex::Use::search);
  const std::string text = depth < 5 && fs::is_regular_file(source) ? read_file(source) : "";
  std::string all = text;
  for (const std::string_view name : include.first_groups(text, 100))
    all += '\n' + text_of_benchmark(source.parent_path() / name, depth + 1);
  return all;
}

}  // namespace

PolicyProbe::PolicyProbe(BuildDirectory& directory, const Sweep& sweep, const Point& workload,
                         const Variant& variant, const std::set<size_t>& adjustable)
    : space_(*sweep.space), compiled_(variant), adjustable_(adjustable), folder_(directory.new_folder()) {
  std::vector<Value> values;
  for (size_t i = 0; i < variant.size(); ++i) {
    values.push_back(space_.parameters[i].value(variant[i]));
    if (adjustable.contains(i))
      values.back() = fmt::format("(::tunedb_probe::value<{}, __LINE__>({}))", i, text_of(values.back()));
  }
  write_file(*folder_ / "probe.h", header_of_values(space_, values, sweep.subbenches, workload, "") +
                                       injected_header("policy_probe.cuh"));
  const std::string target = sweep.benchmark + ".variant";
  log::status_line("compiling the policies of " + title_of(sweep.benchmark, workload));
  const Exit exit =
      run_process(directory.command(command_of_probe(directory.recipe(target), target,
                                                     folder_->path().lexically_relative(directory.path())),
                                    folder_->path()));
  if (!exit.succeeded()) throw Error("{}", build_failure_cause(exit));
  process_.emplace(Command{{*folder_ / "probe"}});
}

std::string PolicyProbe::key_of(const Variant& variant, int architecture) {
  std::string request = fmt::format("{} {}", architecture, variant.size());
  for (size_t i = 0; i < variant.size(); ++i)
    request += ' ' + (adjustable_.contains(i) ? text_of(space_.parameters[i].value(variant[i])) : "0");
  const std::string answer = process_->ask(request, 60).value_or("");
  return contains(answer, "\t") ? answer : "";
}

std::vector<PolicyPair> PolicyProbe::policies(int architecture) {
  const std::string answer = key_of(compiled_, architecture);
  const std::vector<std::string_view> cells = split(answer, '\t');
  std::vector<PolicyPair> pairs;
  for (size_t i = 1; i + 1 < cells.size(); i += 2) {
    const auto is_same = [&](const PolicyPair& pair) {
      return pair.tuned == cells[i] && pair.shipped == cells[i + 1];
    };
    if (std::ranges::none_of(pairs, is_same))
      pairs.push_back({std::string(cells[i]), std::string(cells[i + 1])});
  }
  return pairs;
}

// Policies coincide only where a selector scales its values to the type, so no other benchmark pays for a
// compile.
EqualPolicies::EqualPolicies(BuildDirectory& directory, const Sweep& description, int architecture)
    : directory_(directory), description_(description), architecture_(architecture) {
  const Recipe recipe = directory.recipe(description.benchmark + ".variant");
  if (recipe.compiles().size() != 1) return;
  const std::string text = text_of_benchmark(directory.path() / recipe.compiles().front().source);
  if (!contains(text, "execution::tune") ||
      !(contains(text, "scale_") || contains(lowercase(text), "nominal")))
    return;
  const std::vector<Parameter>& parameters = description.space->parameters;
  for (size_t i = 0; i < std::min<size_t>(parameters.size(), 64); ++i) {
    const Regex tested(R"(^\s*#\s*(el)?if\b.*\b)" + parameters[i].macro + R"(\b)", Regex::Use::search);
    if (parameters[i].listed.empty() && !tested.matches(text)) adjustable_.insert(i);
  }
}

std::string EqualPolicies::key_of(const Point& workload, const Variant& variant) {
  if (adjustable_.empty()) return "";
  std::string fixed = identity(workload);
  for (size_t i = 0; i < variant.size(); ++i)
    fixed += adjustable_.contains(i) ? "" : fmt::format(" {}", variant[i]);
  const auto [probe, is_new] = probes_.try_emplace(fixed);
  if (is_new) {
    // The smallest values are the likeliest to compile.
    Variant compiled = variant;
    for (const size_t i : adjustable_) compiled[i] = description_.space->parameters[i].first;
    try {
      probe->second =
          std::make_unique<PolicyProbe>(directory_, description_, workload, compiled, adjustable_);
    } catch (const Error& cause) {
      log::note("variants of {} with equal policies are each built, because those cannot be told: {}",
                description_.benchmark, cause.what());
      adjustable_.clear();
    }
  }
  const std::string key = probe->second ? probe->second->key_of(variant, architecture_) : "";
  return key.empty() ? "" : fixed + ':' + key;
}

}  // namespace tunedb
