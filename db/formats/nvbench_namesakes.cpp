#include "db/formats/nvbench_namesakes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/text.hpp"

namespace tunedb::nvbench {
namespace {

std::string axis_names_of(const Subbench& subbench) {
  std::vector<std::string> names = mapped(subbench.axes, &Axis::name);
  return join(names, "\n");
}

}  // namespace

const std::string& UniqueNames::name_for(const std::string& name, const std::string& identity) {
  const auto [entry, is_new] = by_identity_.try_emplace({name, identity}, name);
  if (!is_new) return entry->second;
  size_t& uses = uses_[name];
  if (uses++ == 0) return entry->second;
  while (!uses_.try_emplace(entry->second = fmt::format("{}#{}", name, uses), 1).second) ++uses;
  return entry->second;
}

std::string_view name_in_executable(const std::vector<Subbench>& declared, size_t index) {
  const std::string_view name = declared[index].name;
  const size_t mark = name.rfind('#');
  if (mark == std::string_view::npos || !parse_integer(name.substr(mark + 1))) return name;
  const std::string_view shared = name.substr(0, mark);
  const auto has_it = [&](const Subbench& earlier) { return earlier.name == shared; };
  return std::any_of(declared.begin(), declared.begin() + static_cast<ptrdiff_t>(index), has_it) ? shared
                                                                                                 : name;
}

EntryNames::EntryNames(const std::vector<Subbench>& declared, const std::vector<std::string>& arguments)
    : declared_(declared), has_arguments_(!arguments.empty()) {
  for (size_t i = 1; i + 1 < arguments.size(); ++i) {
    if (arguments[i] == "-b" || arguments[i] == "--benchmark") selectors_.push_back(arguments[++i]);
  }
}

std::string EntryNames::name_next(const Subbench& entry) {
  const size_t position = entries_++;
  const std::string selector = position < selectors_.size() ? selectors_[position] : "";
  if (!declared_.empty()) return declared_name(entry, selector);
  // Without any -b, each benchmark runs once.
  const bool is_distinct = has_arguments_ && selectors_.empty();
  return names_.name_for(entry.name,
                         is_distinct ? std::to_string(position) : selector + '\n' + axis_names_of(entry));
}

std::string EntryNames::declared_name(const Subbench& entry, const std::string& selector) {
  if (selector == entry.name && !parse_integer(selector)) return entry.name;
  std::vector<const Subbench*> candidates;
  for (size_t i = 0; i < declared_.size(); ++i) {
    if (name_in_executable(declared_, i) != entry.name) continue;
    if (selector == std::to_string(i)) return declared_[i].name;
    if (axis_names_of(declared_[i]) == axis_names_of(entry)) candidates.push_back(&declared_[i]);
  }
  if (candidates.empty()) return entry.name;
  // Benchmarks that nothing else tells apart ran in their declared order.
  return candidates[std::min(entries_by_name_[candidates.front()->name]++, candidates.size() - 1)]->name;
}

}  // namespace tunedb::nvbench
