#include "driver/targets/cmake/batch/batch_errors.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <memory>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t most_message_bytes = 6000;

// One error or warning, with the lines that say where it arose.
struct Message {
  std::string text;
  std::string_view headline;
};

bool is_error_line(std::string_view line) {
  static const Regex pattern(
      R"((\S.*?(: |\): ))?(fatal |catastrophic )?error( #\S+)?\s*:|ptxas (error|fatal)|.*undefined reference|.*multiple definition)");
  return pattern.matches(line.substr(0, 2000));
}

// GCC and the linker say where an error arose before it, and the others after it.
std::vector<Message> messages_in(std::string_view log) {
  static const Regex warning(R"((\S.*?(: |\): ))?warning( #\S+)?\s*:|ptxas (warning|info))");
  static const Regex introduction(
      R"(In file included from|\S.*?: ([Ii]n|At) (instantiation|substitution|function|member|static|lambda|constructor|destructor|global))");
  std::vector<Message> messages(1);
  for (const std::string_view line : split(log, '\n')) {
    const bool is_headline = is_error_line(line) || warning.matches(line.substr(0, 2000));
    if ((is_headline || introduction.matches(line.substr(0, 2000))) && !messages.back().headline.empty())
      messages.emplace_back();
    if (is_headline) messages.back().headline = line;
    messages.back().text.append(line) += '\n';
  }
  return messages;
}

// The whole numbers among the template arguments of the kernel that a line of ptxas quotes.
std::multiset<int64_t> numbers_in_kernel_name(std::string_view line) {
  const auto parts = split(line, '\'');
  if (parts.size() < 3) return {};
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(std::string(parts[1]).c_str(), nullptr, nullptr, nullptr), std::free);
  std::multiset<int64_t> numbers;
  for (const SourceLine& part : source_lines(name ? name.get() : "")) {
    for (const std::string& token : part.tokens) {
      if (const auto number = parse_integer(token.substr(0, token.find_first_of("ul"))))
        numbers.insert(*number);
    }
  }
  return numbers;
}

// How many of a member's values are among the numbers, as they are or as an exponent of two.
size_t resemblance(const MemberMacros& member, std::multiset<int64_t> numbers) {
  size_t count = 0;
  for (const auto& [macro, text] : member) {
    const auto value = parse_integer(text);
    auto found = value ? numbers.find(*value) : numbers.end();
    if (found == numbers.end() && value && *value >= 0 && *value < 62)
      found = numbers.find(int64_t{1} << *value);
    if (found == numbers.end()) continue;
    numbers.erase(found);
    ++count;
  }
  return count;
}

void add_suspects(std::string_view line, const std::vector<MemberMacros>& members,
                  std::set<size_t>& suspects) {
  const std::multiset<int64_t> numbers = numbers_in_kernel_name(line);
  std::vector<size_t> scores =
      mapped(members, [&](const MemberMacros& m) { return resemblance(m, numbers); });
  const size_t best = std::ranges::max(scores);
  for (size_t place = 0; best > 0 && place < scores.size(); ++place) {
    if (scores[place] == best) suspects.insert(place);
  }
}

}  // namespace

bool is_from_ptxas(std::string_view error) { return error.starts_with("ptxas error"); }

BatchErrors batch_errors_in(std::string_view log, const std::vector<MemberMacros>& members) {
  BatchErrors errors;
  for (const Message& message : messages_in(log)) {
    if (!is_error_line(message.headline)) continue;
    // A compiler may spell a type by any member's alias for it, so only its paths tell. The symbols that
    // ptxas and the linker name have no aliases.
    const bool names_symbol =
        is_from_ptxas(message.headline) || contains(message.headline, "undefined reference");
    std::set<size_t> named = members_named_in(message.headline, names_symbol ? "" : "/");
    if (named.empty()) named = members_named_in(message.text, "/");
    if (named.size() == 1 && *named.begin() < members.size()) {
      errors.by_member.emplace(
          *named.begin(),
          without_member_tags(message.text).substr(0, most_message_bytes + message.headline.size()));
    } else if (is_from_ptxas(message.headline)) {
      add_suspects(message.headline, members, errors.suspects);
    }
  }
  return errors;
}

}  // namespace tunedb
