#include "driver/targets/cmake/batch/member_kernels.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "driver/targets/cmake/batch/batch_source.hpp"
#include "model/counters.hpp"
#include "util/process.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Which functions of an executable call, or take the address of, which others. A kernel's launch goes through
// a host function that has the kernel's name.
class CallGraph {
public:
  // `listing` is what `objdump --syms --disassemble` printed. It must outlive this.
  explicit CallGraph(std::string_view listing) {
    std::string_view function;
    for (const std::string_view line : split(listing, '\n')) {
      const std::string_view first_word = line.substr(0, line.find(' '));
      const size_t open = line.rfind('<');
      if (contains(line, " F ") && !first_word.empty()) {
        add_symbol(first_word, line.substr(line.find_last_of(" \t") + 1));
      } else if (open != std::string_view::npos && line.ends_with(">:")) {
        function = first_word;
      } else if (open != std::string_view::npos && line.ends_with('>')) {
        const auto target = addresses_.find(line.substr(open + 1, line.find_first_of("+>", open) - open - 1));
        if (target == addresses_.end()) continue;
        for (const std::string_view address : target->second) {
          std::vector<std::string_view>& callers = callers_[address];
          if (callers.empty() || callers.back() != function) callers.push_back(function);
        }
      }
    }
  }

  // The members that have a function from which this one is reached.
  std::set<size_t> members_reaching(std::string_view name) const {
    std::set<size_t> members;
    if (!addresses_.contains(name)) return members;
    std::vector<std::string_view> to_visit = addresses_.at(name);
    std::unordered_set<std::string_view> seen(to_visit.begin(), to_visit.end());
    while (!to_visit.empty()) {
      const std::string_view address = to_visit.back();
      to_visit.pop_back();
      if (owners_.contains(address)) members.insert(owners_.at(address).begin(), owners_.at(address).end());
      if (!callers_.contains(address)) continue;
      for (const std::string_view caller : callers_.at(address)) {
        if (seen.insert(caller).second) to_visit.push_back(caller);
      }
    }
    return members;
  }

private:
  // A compiler may merge equal functions of two members, so one address can have several names.
  void add_symbol(std::string_view address, std::string_view name) {
    addresses_[name].push_back(address);
    for (const size_t member : members_named_in(name)) owners_[address].insert(member);
  }

  std::unordered_map<std::string_view, std::vector<std::string_view>> addresses_;  // By name.
  std::unordered_map<std::string_view, std::vector<std::string_view>> callers_;    // By address.
  std::unordered_map<std::string_view, std::set<size_t>> owners_;                  // By address.
};

// A name that is too long to be demangled is that of a template.
bool is_template_instance(const std::string& mangled) {
  const std::string name = KernelName(mangled).name;
  return contains(name, "<") || name.starts_with("_Z");
}

// Whether adding the kernel to these would change none of the figures that are taken from them.
bool is_outweighed(const KernelResources& kernel, const PtxasReport& others) {
  const Metrics before = resource_metrics(others, kernel.architecture);
  PtxasReport all = others;
  all.push_back(kernel);
  return resource_metrics(all, kernel.architecture) == before;
}

}  // namespace

std::vector<PtxasReport> kernels_by_member(const PtxasReport& batch, size_t places,
                                           const fs::path& executable) {
  std::vector<PtxasReport> by_member(places);
  const auto give = [&](const KernelResources& kernel, const std::set<size_t>& members) {
    for (size_t place = 0; place < places; ++place) {
      if (members.empty() || members.contains(place)) by_member[place].push_back(kernel);
    }
  };
  PtxasReport unnamed;
  for (const KernelResources& kernel : batch) {
    const std::set<size_t> named = members_named_in(kernel.name);
    if (named.empty() && is_template_instance(kernel.name)) {
      unnamed.push_back(kernel);
    } else {
      give(kernel, named);
    }
  }
  // Disassembling takes a while, and a library's small helper kernels seldom matter.
  std::erase_if(unnamed, [&](const KernelResources& kernel) {
    return std::ranges::all_of(
        by_member, [&](const PtxasReport& of_member) { return is_outweighed(kernel, of_member); });
  });
  if (unnamed.empty()) return by_member;
  const Exit exit =
      run_process({.arguments = {"objdump", "--syms", "--disassemble", "--no-show-raw-insn", executable},
                   .keep_stdout = true});
  const CallGraph graph(exit.succeeded() ? std::string_view(exit.output) : "");
  for (KernelResources& kernel : unnamed) {
    const std::set<size_t> members = graph.members_reaching(kernel.name);
    kernel.is_certain = !members.empty();
    give(kernel, members);
  }
  return by_member;
}

}  // namespace tunedb
