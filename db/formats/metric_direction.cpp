#include "db/formats/metric_direction.hpp"

#include <algorithm>
#include <array>

#include "util/text.hpp"

namespace tunedb {

bool is_named_as_maximized(std::string_view metric) {
  // "Rate" is not among these, because a miss rate or an error rate should be low.
  constexpr std::array endings = {"/s",        "/sec",       "/second",   "/ms",     "/us",    "/ns",
                                  "/w",        "/j",         "per_s",     "per_sec", "persec", "per_second",
                                  "persecond", "per second", "flops",     "iops",    "bps",    "fps",
                                  "qps",       "throughput", "bandwidth", "speedup"};
  std::string name = lowercase(metric);
  // A unit may stand in brackets, as in "Speed (GB/s)".
  if (name.ends_with(')') || name.ends_with(']')) name.pop_back();
  return name == "score" || name == "fitness" ||
         std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

}  // namespace tunedb
