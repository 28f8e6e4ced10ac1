#include "report/roofline.hpp"

#include <algorithm>

#include "model/counters.hpp"
#include "report/units.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t longest_kernel_label = 40;

void label_kernels(std::vector<PlacedKernel>& kernels) {
  std::map<std::string, size_t> uses;
  for (PlacedKernel& kernel : kernels) {
    const std::string& name = kernel.counters.name;
    const bool is_short = name.size() <= longest_kernel_label && kernel.variant.empty();
    kernel.label = is_short ? name : one_line(KernelName(name).function, 2 * longest_kernel_label);
    ++uses[kernel.variant + '\n' + kernel.label];
  }
  std::map<std::string, size_t> numbers;
  for (PlacedKernel& kernel : kernels) {
    const std::string key = kernel.variant + '\n' + kernel.label;
    if (uses[key] > 1) kernel.label += fmt::format(" #{}", ++numbers[key]);
  }
}

void place_kernels(RooflineGroup& group, const RooflineOptions& options) {
  std::erase_if(group.kernels, [&](const PlacedKernel& kernel) {
    const std::string& name = kernel.counters.name;
    return !options.kernels.matches(name) && !options.kernels.matches(KernelName(name).function);
  });
  if (group.kernels.empty()) return;
  group.ceilings = options.ceilings.for_kernel(group.kernels.front().counters);
  for (PlacedKernel& kernel : group.kernels) {
    kernel.roofline = roofline_of(kernel.counters);
    kernel.bound = bound_of(kernel.roofline, group.ceilings);
  }
  label_kernels(group.kernels);
  if (group.title.empty())
    group.title = "Instruction roofline" + (group.ceilings.gpu.empty() ? "" : " on " + group.ceilings.gpu);
}

}  // namespace

void Rooflines::add(std::vector<KernelCounters> kernels) { append(kernels_, std::move(kernels)); }

void Rooflines::add(const Sweep& sweep, const Profile& profile) {
  const std::string name = sweep.benchmark + '.' + profile.subbench;
  const std::string title =
      heading_of(profile.state.empty() ? name : name + '[' + shown(profile.state) + ']', sweep);
  auto state =
      std::ranges::find(states_, title, [](const ProfiledState& other) { return other.heading.title; });
  if (state == states_.end())
    state = states_.insert(
        state, {{title, sweep.benchmark, profile.subbench, profile.state, sweep.label}, sweep.device.name});
  std::vector<Profile>& profiles = state->profiles;
  const auto earlier = std::ranges::find(profiles, profile.variant, &Profile::variant);
  if (earlier == profiles.end()) {
    profiles.insert(profile.variant == base_label ? profiles.begin() : profiles.end(), profile);
  } else if (earlier->finished <= profile.finished) {
    *earlier = profile;
  }
}

void Rooflines::add_stored(const fs::path& database, const Selection& selection, const Origin& origin,
                           const std::vector<std::string>& variants) {
  StoredProfiles stored = read_profiles(database);
  const auto reader = open_reader(database);
  if (stored.empty())
    throw Error("{} holds no profiles; make one with `tunedb profile`, or name a profiler's CSV",
                database.string());
  for (const std::string& benchmark : reader->benchmarks()) {
    if (!selection.benchmarks.matches(benchmark)) continue;
    const std::vector<Sweep> sweeps = reader->read(benchmark);
    for (const Sweep& sweep : sweeps) {
      for (const Profile& profile : stored[sweep.id]) {
        const bool is_wanted =
            variants.empty() || profile.variant == base_label || contains(variants, profile.variant);
        if (is_wanted && origin.takes(sweep, sweeps) &&
            selection.wants_state(profile.subbench, profile.state))
          add(sweep, profile);
      }
    }
  }
}

std::vector<RooflineGroup> Rooflines::groups() const {
  std::vector<RooflineGroup> groups;
  std::vector<std::string> devices;
  for (const KernelCounters& kernel : kernels_) {
    if (!contains(devices, kernel.device)) devices.push_back(kernel.device);
  }
  // Kernels that name no device are taken to be of the only one that is named.
  if (devices.size() == 2) std::erase(devices, "");
  for (const std::string& device : devices) {
    RooflineGroup& group = groups.emplace_back();
    for (const KernelCounters& kernel : kernels_) {
      if (devices.size() > 1 && kernel.device != device) continue;
      group.kernels.push_back({kernel});
      group.kernels.back().counters.device = device;
    }
  }
  for (const ProfiledState& state : states_) {
    RooflineGroup& group = groups.emplace_back(state.heading);
    for (const Profile& profile : state.profiles) {
      for (const KernelCounters& kernel : profile.kernels) {
        group.kernels.push_back({kernel, profile.variant, profile.report});
        group.kernels.back().counters.device = state.device;
      }
    }
  }
  for (RooflineGroup& group : groups) place_kernels(group, options_);
  std::erase_if(groups, [](const RooflineGroup& group) { return group.kernels.empty(); });
  if (groups.empty()) throw Error("no profiled kernel is selected; widen -R, -b, -a, --variant or --kernel");
  return groups;
}

}  // namespace tunedb
