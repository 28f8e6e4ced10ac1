#include "query/command.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb::query {

Flags operator+(Flags first, const Flags& second) {
  append(first, second);
  return first;
}

std::vector<std::string> Arguments::list(const std::string& flag) const {
  return has(flag) ? values.at(flag) : std::vector<std::string>{};
}

std::string Arguments::text(const std::string& flag, const std::string& otherwise) const {
  return has(flag) ? values.at(flag).back() : otherwise;
}

std::string Arguments::choice(const std::string& flag, const std::vector<std::string>& choices) const {
  std::string given = text(flag, choices.front());
  if (contains(choices, given)) return given;
  throw UsageError("{} cannot be '{}'; choose one of {}", flag, one_line(given), join(choices, ", "));
}

std::optional<size_t> Arguments::count(const std::string& flag, size_t least, size_t most) const {
  if (!has(flag)) return std::nullopt;
  const auto number = parse_integer(text(flag));
  if (number && *number >= 0 && static_cast<size_t>(*number) >= least && static_cast<size_t>(*number) <= most)
    return *number;
  throw UsageError("{} cannot be '{}'; give a whole number from {} to {}", flag, one_line(text(flag)), least,
                   group_digits(std::to_string(most)));
}

std::optional<double> Arguments::seconds(const std::string& flag) const {
  if (!has(flag)) return std::nullopt;
  if (const auto duration = parse_duration(text(flag)); duration > 0) return duration;
  throw UsageError("{} cannot be '{}'; give seconds, or a time such as 90m or 2h", flag,
                   one_line(text(flag)));
}

std::optional<double> Arguments::fraction(const std::string& flag) const {
  if (!has(flag)) return std::nullopt;
  const std::string given = text(flag);
  const bool is_percent = given.ends_with('%');
  const auto number = parse_real(std::string_view(given).substr(0, given.size() - (is_percent ? 1 : 0)));
  if (number >= 0 && (is_percent || *number <= 1)) return *number / (is_percent ? 100 : 1);
  throw UsageError("{} cannot be '{}'; give a fraction such as 0.05, or a percentage such as 5%", flag,
                   one_line(given));
}

void Arguments::refuse_together(const std::vector<std::string>& flags) const {
  std::vector<std::string> given = flags;
  std::erase_if(given, [&](const std::string& flag) { return !has(flag); });
  if (given.size() > 1)
    throw UsageError("{} and {} do not go together; give one of them", given[0], given[1]);
}

}  // namespace tunedb::query
