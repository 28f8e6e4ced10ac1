#include "model/status.hpp"

#include <algorithm>
#include <array>

namespace tunedb {
namespace {

constexpr std::array<std::string_view, 5> status_names = {"FAST", "SLOW", "SAME", "AMBG", "????"};

}  // namespace

std::string_view name_of(Status status) { return status_names.at(static_cast<size_t>(status)); }

std::optional<Status> status_named(std::string_view name) {
  const auto* const found = std::ranges::find(status_names, name);
  if (found == status_names.end()) return std::nullopt;
  return static_cast<Status>(found - status_names.begin());
}

}  // namespace tunedb
