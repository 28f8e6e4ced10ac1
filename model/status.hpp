#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tunedb {

// How CMP's time stands to REF's.
enum class Status : uint8_t { fast, slow, same, ambiguous, unusable };
// FAST, SLOW, SAME, AMBG or ????.
std::string_view name_of(Status status);
std::optional<Status> status_named(std::string_view name);

}  // namespace tunedb
