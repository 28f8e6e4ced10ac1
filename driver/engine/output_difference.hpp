#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tunedb {

// What the bytes of an output stand for.
enum class OutputType {
  unstated,  // It is text, floats or other bytes, whichever base's output looks like.
  exact,
  float16,  // These are given as float32, and differ only in their tolerance.
  float32,
  float64,
};

// Says where and by how much an output differs from base's, as in "at element 7 it has 0 for 1.5". It is
// empty if they agree. Floats may differ by `tolerance` of their own size plus the mean size of base's.
std::string difference_from_base(std::string_view of_base, std::string_view output, OutputType type,
                                 std::optional<double> tolerance);
// Whether a wrong program could well give this output too, because it is empty, constant or without a number.
bool is_blank_output(std::string_view output, OutputType type);

}  // namespace tunedb
