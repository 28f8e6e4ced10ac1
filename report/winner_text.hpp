#pragma once

#include <string>

#include "analysis/winner.hpp"

// What is said of a winner, in the same words by `search`, `best` and the pages.
namespace tunedb {

// "blur: tile_8 wins with 4.1 ms against base's 8.0 ms, verified." It also tells why there is no winner.
std::string winner_sentence(const Case& one, const Baseline& baseline, const std::optional<Winner>& winner);
// Why base wins although a variant scores higher, and what would settle it; empty if that is not so.
std::string why_base_wins(const Case& one, const Winner& winner);
// "12.0% slower than base at n=2", which names the worst state; empty if none is over 1% slower.
std::string where_slower(const Case& one, const Baseline& baseline, std::span<const Speedup> speedups);
// The command that verifies a variant, in backticks. It is empty for results that tunedb cannot measure
// again.
std::string command_to_verify(const Case& one, std::string_view variant);

// A clause that says whether a winner's output was checked, and how or why not.
std::string describe_check(const Winner& winner);
// It is empty if the output was checked.
std::string why_unchecked(const Winner& winner);

}  // namespace tunedb
