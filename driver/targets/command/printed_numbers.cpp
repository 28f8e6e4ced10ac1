#include "driver/targets/command/printed_numbers.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {

std::vector<double> printed_numbers(const MetricPattern& metric, std::string_view output) {
  std::vector<double> numbers;
  for (const std::string_view match : metric.regex.first_groups(output, most_samples)) {
    const std::string text(trim(match));
    char* end = nullptr;
    numbers.push_back(std::strtod(text.c_str(), &end) * metric.scale);
    if (text.empty() || *end != '\0') {
      throw Error("the regex of {} found '{}', which is not a number; put ( ) around the number alone",
                  one_line(metric.name, 60), one_line(match, 60));
    }
  }
  return numbers;
}

std::string no_match_cause(const MetricPattern& metric, std::string_view output) {
  constexpr size_t shown_bytes = 240;
  output = trim(output);
  std::string shown = one_line(output, shown_bytes);
  if (output.size() > shown_bytes)
    shown = one_line(output, shown_bytes / 2) + ' ' + one_line(split(output, '\n').back(), shown_bytes / 2);
  return fmt::format("the regex '{}' of {} matches nothing in {}", one_line(metric.pattern, 100),
                     one_line(metric.name, 60),
                     output.empty() ? "the output, which is empty" : "the output '" + shown + "'");
}

std::string without_metrics(const std::vector<MetricPattern>& metrics, std::string_view text) {
  std::string rest(text);
  for (const MetricPattern& metric : metrics) rest = metric.regex.without_matches(rest);
  return rest;
}

}  // namespace tunedb
