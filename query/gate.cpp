#include "query/gate.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb::query {
namespace {

// Measuring may take long, so what would stop the summary is found before.
void refuse_summary_file(const fs::path& file, const Context& context) {
  const fs::path folder = fs::absolute(file).parent_path();
  if (!fs::is_directory(folder) || fs::is_directory(file))
    throw Error("cannot write the summary to {}; name a file in a folder that exists", file.string());
  if (!fs::is_regular_file(file)) return;
  const auto is_summary_file = [&](const std::string& operand) {
    std::error_code absent;
    return fs::equivalent(context.path(operand), file, absent);
  };
  if (is_database(file) || std::ranges::any_of(context.arguments.operands, is_summary_file))
    throw Error("{} holds results, which would be lost; name another file for --summary", file.string());
}

}  // namespace

Flags gate_flags() {
  return {{"--fail-on", "LIST",
           "Exit with 3 if a state that is not hidden is any of slow, broken, missing, undecided", true},
          {"--summary", "FILE", "Also write Markdown for a pull request, with the worst states first"}};
}

Gate::Gate(const Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.has("--summary")) {
    if (arguments.text("--summary").empty()) throw UsageError("--summary is empty; name the file to write");
    summary_file_ = context.path(arguments.text("--summary"));
    refuse_summary_file(summary_file_, context);
  }
  for (const std::string& list : arguments.list("--fail-on")) {
    for (const std::string_view word : split(list, ',')) {
      const auto objection = enumerator_named<Objection>(objection_names, lowercase(trim(word)));
      if (!objection) {
        throw UsageError(
            "--fail-on cannot be '{}'; give any of slow, broken, missing and undecided, with commas between",
            one_line(word));
      }
      refused_.insert({*objection, Objection::unmeasured});
    }
  }
}

int Gate::exit_code(const CompareReport& report) const {
  std::vector<std::string> found;
  for (const Objection objection : refused_) {
    if (const size_t count = report.states_with(objection); count > 0)
      found.push_back(
          count_of(count, fmt::format("{} state", objection_names.at(static_cast<size_t>(objection)))));
  }
  if (!summary_file_.empty()) {
    const std::string outcome = refused_.empty() ? ""
                                : found.empty()  ? "The gate passes."
                                                 : fmt::format("The gate fails on {}.", join(found, ", "));
    write_file(summary_file_, report.pull_request_summary().markdown(outcome));
  }
  if (found.empty()) return done;
  log::note("the gate fails on {}", join(found, ", "));
  return found_slow;
}

}  // namespace tunedb::query
