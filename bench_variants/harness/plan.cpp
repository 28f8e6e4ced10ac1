#include "plan.hpp"

#include <array>
#include <stdexcept>

#include "text.hpp"

namespace tunedb::bench {
namespace {

// An option that the executable takes, with its help.
struct Flag {
  std::string_view name;
  std::string_view alias;
  std::string_view value;  // empty if it takes none
  std::string_view help;
};

constexpr auto flags = std::to_array<Flag>({
    {"--help", "-h", "", "print this text"},
    {"--jsonlist-benches", "", "", "print the benchmarks and their axes as JSON"},
    {"--jsonlist-devices", "", "", "print the devices as JSON"},
    {"--json", "", "FILE", "write the results as JSON; FILE may be stdout"},
    {"--jsonbin", "", "FILE", "the same, with every sample in files beside it"},
    {"--quiet", "-q", "", "print no table"},
    {"--benchmark", "-b", "NAME|INDEX", "run this benchmark (default: all)"},
    {"--axis", "-a", "AXIS=VALUES", "A=v, A=[v,w], A=[first:last:step], A[pow2]=[16,20]"},
    {"--device", "-d", "IDS", "0, [0,1] or all (default)"},
    {"--profile", "", "", "one timed launch after the checked one, for profilers"},
    {"--timeout", "", "SECONDS", "wall time allowed for a state (15)"},
    {"--min-samples", "", "N", "samples taken whatever the criterion says (10)"},
    {"--stopping-criterion", "", "NAME", "stdrel (default), entropy or sample-count"},
    {"--min-time", "", "SECONDS", "stdrel: least sum of the samples (0.5)"},
    {"--max-noise", "", "PERCENT", "stdrel: relative standard deviation to reach (0.5)"},
    {"--max-angle", "", "DEGREES", "entropy: steepest trend that counts as level (0.048)"},
    {"--min-r2", "", "R2", "entropy: how well that trend must fit (0.36)"},
    {"--target-samples", "", "N", "sample-count: samples to take (100)"},
    {"--take-turns", "", "", "for tunedb: wait for a turn before each piece of work"},
    {"--no-batch", "", "", "accepted; launches are never batched"},
});

const Flag& find_flag(const std::string& argument) {
  for (const Flag& flag : flags) {
    if (argument == flag.name || (!flag.alias.empty() && argument == flag.alias)) return flag;
  }
  throw std::runtime_error("unknown option '" + argument + "'; see --help");
}

void record(CommandLine& line, Option option) {
  const std::string& flag = option.flag;
  if (flag == "--help") {
    line.action = Action::help;
  } else if (flag == "--jsonlist-benches") {
    line.action = Action::list_benchmarks;
  } else if (flag == "--jsonlist-devices") {
    line.action = Action::list_devices;
  } else if (flag == "--quiet") {
    line.quiet = true;
  } else if (flag == "--take-turns") {
    line.takes_turns = true;
  } else if (flag == "--json" || flag == "--jsonbin") {
    const bool with_sidecars = flag == "--jsonbin";
    if (option.value == "stdout") {
      if (with_sidecars) throw std::runtime_error("--jsonbin needs a file; use --json stdout");
      line.quiet = true;
    }
    line.outputs.push_back({std::move(option.value), with_sidecars});
  } else if (flag == "--benchmark") {
    line.selections.push_back({std::move(option.value), {}});
  } else if (flag != "--no-batch") {
    (line.selections.empty() ? line.global_options : line.selections.back().options)
        .push_back(std::move(option));
  }
}

const Definition& find_benchmark(const Catalog& catalog, const std::string& wanted) {
  std::string known;
  for (const Definition& benchmark : catalog.benchmarks) {
    if (benchmark.name == wanted) return benchmark;
    known += (known.empty() ? "" : ", ") + benchmark.name;
  }
  for (std::size_t index = 0; index < catalog.benchmarks.size(); ++index) {
    if (std::to_string(index) == wanted) return catalog.benchmarks[index];
  }
  throw std::runtime_error("no benchmark '" + wanted + "'; there are: " + known);
}

std::size_t parse_count(std::string_view text) {
  const std::int64_t count = parse_int(text);
  if (count < 0) throw std::runtime_error("must not be negative");
  return static_cast<std::size_t>(count);
}

double parse_amount(std::string_view text) {
  const double amount = parse_float(text);
  if (amount < 0) throw std::runtime_error("must not be negative");
  return amount;
}

CriterionKind parse_criterion(std::string_view name) {
  if (name == "stdrel") return CriterionKind::stdrel;
  if (name == "entropy") return CriterionKind::entropy;
  if (name == "sample-count") return CriterionKind::sample_count;
  throw std::runtime_error("the criteria are stdrel, entropy and sample-count");
}

std::vector<Device> choose_devices(const std::vector<Device>& devices, std::string_view ids) {
  if (ids == "all") return devices;
  std::vector<Device> chosen;
  for (const std::string_view item : split(unbracket(ids), ',')) {
    const std::size_t id = parse_count(item);
    if (id >= devices.size()) {
      throw std::runtime_error("no such device; the highest id is " + std::to_string(devices.size() - 1));
    }
    chosen.push_back(devices[id]);
  }
  return chosen;
}

void set_criterion_parameter(Stopping& stopping, const Option& option) {
  const auto is = [&](CriterionKind owner, std::string_view flag) {
    return stopping.criterion == owner && option.flag == flag;
  };
  if (is(CriterionKind::stdrel, "--min-time")) {
    stopping.min_time = parse_amount(option.value);
  } else if (is(CriterionKind::stdrel, "--max-noise")) {
    stopping.max_noise = parse_amount(option.value);
  } else if (is(CriterionKind::entropy, "--max-angle")) {
    stopping.max_angle = parse_amount(option.value);
  } else if (is(CriterionKind::entropy, "--min-r2")) {
    stopping.min_r2 = parse_amount(option.value);
  } else if (is(CriterionKind::sample_count, "--target-samples")) {
    stopping.target_samples = parse_count(option.value);
  } else {
    throw std::runtime_error("belongs to another criterion; name that one first with --stopping-criterion");
  }
}

void apply_scope(Job& job, const std::vector<Option>& options, const std::vector<Device>& devices) {
  bool criterion_fixed = false;
  for (const Option& option : options) {
    const auto& [flag, value] = option;
    try {
      if (flag == "--axis") {
        override_axis(job.benchmark.axes, value);
      } else if (flag == "--device") {
        job.devices = choose_devices(devices, value);
      } else if (flag == "--profile") {
        job.profiling = true;
      } else if (flag == "--timeout") {
        job.stopping.timeout = parse_amount(value);
      } else if (flag == "--min-samples") {
        job.stopping.min_samples = parse_count(value);
      } else if (flag == "--stopping-criterion") {
        if (criterion_fixed) throw std::runtime_error("give the criterion once, and before its flags");
        job.stopping.criterion = parse_criterion(value);
        criterion_fixed = true;
      } else {
        set_criterion_parameter(job.stopping, option);
        criterion_fixed = true;
      }
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(job.benchmark.name + ": " + option.flag + " " + option.value + ": " +
                               error.what());
    }
  }
}

}  // namespace

CommandLine parse_command_line(const std::vector<std::string>& arguments) {
  CommandLine line;
  for (std::size_t i = 1; i < arguments.size() && line.action == Action::run; ++i) {
    const Flag& flag = find_flag(arguments[i]);
    Option option{std::string(flag.name), ""};
    if (!flag.value.empty()) {
      if (++i == arguments.size())
        throw std::runtime_error(option.flag + " needs " + std::string(flag.value));
      option.value = arguments[i];
    }
    record(line, std::move(option));
  }
  return line;
}

std::string help_text(std::string_view program) {
  constexpr std::size_t help_column = 32;
  std::string text = "Usage: " + std::string(program) + " [options] [-b NAME [options]]...\n\n";
  text += "Options before the first -b apply to every benchmark, later ones to the latest -b.\n\n";
  for (const Flag& flag : flags) {
    std::string usage = "  ";
    if (!flag.alias.empty()) usage.append(flag.alias).append(", ");
    usage.append(flag.name).append(" ").append(flag.value).resize(help_column, ' ');
    text.append(usage).append(flag.help).append("\n");
  }
  return text;
}

std::vector<Job> plan(const Catalog& catalog, const CommandLine& line, const std::vector<Device>& devices) {
  std::vector<Selection> selections = line.selections;
  if (selections.empty()) {
    for (const Definition& benchmark : catalog.benchmarks) selections.push_back({benchmark.name, {}});
  }
  std::vector<Job> jobs;
  for (const Selection& selection : selections) {
    Job job{find_benchmark(catalog, selection.benchmark), devices};
    job.takes_turns = line.takes_turns;
    apply_scope(job, line.global_options, devices);
    apply_scope(job, selection.options, devices);
    jobs.push_back(std::move(job));
  }
  return jobs;
}

}  // namespace tunedb::bench
