#include "driver/commits/code_changes.hpp"

#include <algorithm>
#include <ranges>

#include "model/kernel_name.hpp"
#include "util/text.hpp"

namespace tunedb {

void CodeChanges::add(const KernelDigests& ref, bool is_ref_whole, const KernelDigests& cmp,
                      bool is_cmp_whole) {
  for (const auto& [architecture, of_ref] : ref) {
    if (!cmp.contains(architecture)) continue;
    std::set<std::string>& changed = changed_[architecture];
    const auto add_unmatched = [&](const auto& own, const auto& other) {
      std::set<std::string> digests;
      for (const auto& [name, code] : other) digests.insert(code);
      for (const auto& [name, code] : own) {
        // Two kernels that have swapped their code have changed too.
        if (other.contains(name) ? other.at(name) != code : !digests.contains(code)) changed.insert(name);
      }
    };
    if (!is_ref_whole || is_cmp_whole) add_unmatched(of_ref, cmp.at(architecture));
    if (!is_cmp_whole || is_ref_whole) add_unmatched(cmp.at(architecture), of_ref);
  }
}

// A card runs the newest code of its own major version that is not newer than itself.
std::optional<bool> CodeChanges::is_same_on(int architecture) const {
  for (int older = architecture; older > 0 && older / 10 == architecture / 10; --older) {
    for (const char* ending : {"a", ""}) {
      if (const auto found = changed_.find(fmt::format("sm_{}{}", older, ending)); found != changed_.end())
        return found->second.empty();
    }
  }
  return std::nullopt;
}

std::vector<std::string> CodeChanges::describe(const std::string& benchmark) const {
  constexpr size_t most_listed = 40;
  std::vector<std::string> lines;
  for (const auto& [architecture, names] : changed_) {
    lines.push_back(
        fmt::format("{} for {}: {}", benchmark, architecture,
                    names.empty() ? "the same machine code" : count_of(names.size(), "kernel") + " changed"));
    for (const std::string& name : names | std::views::take(most_listed))
      lines.push_back(fmt::format("{} changed: {}", architecture, one_line(KernelName(name).name, 400)));
  }
  return lines;
}

}  // namespace tunedb
