#include <algorithm>
#include <cmath>

#include "db/formats/profiler/counter_file.hpp"
#include "model/counters.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Beyond this, two files are more likely of two builds or inputs than of one.
constexpr double most_disagreement = 0.1;

// How well a device is known: not at all, by its compute capability, or by its name.
int certainty_of(const std::string& device) { return device.empty() ? 0 : device.starts_with("CC ") ? 1 : 2; }

// One kernel's counters from all files, with the name that matches them.
struct JoinedKernel {
  KernelCounters counters;
  KernelName name{counters.name};
  std::string spelling = name.spelled_plainly() + replace_all(name.parameters, " ", "");
  std::map<std::string, size_t> launches_by_metric;

  bool may_share_device_with(const JoinedKernel& other) const {
    return counters.device == other.counters.device ||
           certainty_of(counters.device) != certainty_of(other.counters.device);
  }

  void absorb(const KernelCounters& other, const std::string& path) {
    bool disagrees = false;
    for (const auto& [metric, value] : other.metrics) {
      const auto [entry, is_new] = counters.metrics.try_emplace(metric, value);
      size_t& seen = launches_by_metric.try_emplace(metric, is_new ? 0 : counters.launches).first->second;
      double& mean = entry->second;
      disagrees = disagrees || std::abs(value - mean) > most_disagreement * std::max(value, mean);
      seen += other.launches;
      mean += (value - mean) * static_cast<double>(other.launches) / static_cast<double>(seen);
    }
    for (const auto& [metric, value] : counters.metrics)
      launches_by_metric.try_emplace(metric, counters.launches);
    for (const auto& [metric, seen] : launches_by_metric)
      counters.launches = std::max(counters.launches, seen);
    if (certainty_of(other.device) > certainty_of(counters.device)) counters.device = other.device;
    if (disagrees) {
      log::warn(
          "{} differs from the files before it by over 10% on {}, and they are averaged; to compare them, "
          "read each alone",
          path, one_line(name.function));
    }
  }
};

// Profilers may leave out a kernel's scope and template arguments. Then its function must be the only one of
// that name, on both sides.
JoinedKernel* partner_of(const JoinedKernel& kernel, const std::vector<JoinedKernel>& same_file,
                         std::vector<JoinedKernel>& earlier) {
  std::vector<JoinedKernel*> equals;
  std::vector<JoinedKernel*> namesakes;
  for (JoinedKernel& other : earlier) {
    if (other.name.function != kernel.name.function || !other.may_share_device_with(kernel)) continue;
    namesakes.push_back(&other);
    if (other.spelling == kernel.spelling) equals.push_back(&other);
  }
  if (equals.size() == 1) return equals.front();
  const auto is_namesake = [&](const JoinedKernel& other) {
    return other.name.function == kernel.name.function;
  };
  if (namesakes.size() != 1 || std::ranges::count_if(same_file, is_namesake) != 1) return nullptr;
  const auto is_bare = [](const KernelName& name) { return name.name == name.function; };
  const std::string& first = namesakes.front()->spelling;
  const bool differs_in_scope =
      first.ends_with("::" + kernel.spelling) || kernel.spelling.ends_with("::" + first);
  return is_bare(kernel.name) || is_bare(namesakes.front()->name) || differs_in_scope ? namesakes.front()
                                                                                      : nullptr;
}

}  // namespace

std::vector<KernelCounters> join_kernels(const std::vector<CounterFile>& files) {
  std::vector<JoinedKernel> joined;
  for (const CounterFile& file : files) {
    std::vector<JoinedKernel> of_file;
    of_file.reserve(file.kernels.size());
    for (const KernelCounters& kernel : file.kernels) of_file.push_back({kernel});
    std::vector<JoinedKernel> fresh;
    for (const JoinedKernel& kernel : of_file) {
      JoinedKernel* const partner = partner_of(kernel, of_file, joined);
      partner != nullptr ? partner->absorb(kernel.counters, file.path) : fresh.push_back(kernel);
    }
    append(joined, fresh);
  }
  return mapped(joined, &JoinedKernel::counters);
}

}  // namespace tunedb
