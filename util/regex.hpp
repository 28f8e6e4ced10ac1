#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct pcre2_real_code_8;

namespace tunedb {

// A regular expression in the syntax of Perl and Python. Its methods throw UsageError.
class Regex {
public:
  enum class Use {
    match,   // As with Python's re.match, it must match at the start of the text, but not to its end.
    search,  // It may match anywhere, and ^ and $ hold at each line.
  };

  explicit Regex(std::string_view pattern, Use use = Use::match);
  bool matches(std::string_view text) const;
  size_t groups() const;
  // For each of the first `most` matches, the text of the first group that took part in it.
  std::vector<std::string_view> first_groups(std::string_view text, size_t most) const;
  // The text with a space in place of each match.
  std::string without_matches(std::string_view text) const;

private:
  std::shared_ptr<pcre2_real_code_8> code_;
};

// A regular expression that matches only this name.
std::string pattern_for(const std::string& name);

}  // namespace tunedb
