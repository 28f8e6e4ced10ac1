#pragma once

#include <array>
#include <set>

#include "analysis/comparison.hpp"
#include "report/output.hpp"

namespace tunedb {

// A comparison as Markdown for a pull request: the worst states first, and the unchanged ones folded away.
// However many states there are, it keeps only so many that the text fits in a comment on GitHub, 65,536
// characters.
class PullRequestSummary {
public:
  // A state that the threshold hides counts as unchanged.
  void add(const Comparison& pair, bool is_hidden);
  void add_only_in_ref(const Timings& ref);
  void add_only_in_cmp(const Timings& cmp);

  // `outcome` is a sentence on the gate, or empty.
  std::string markdown(const std::string& outcome) const;

private:
  // In the order in which they are shown.
  enum Kind { broken, slower, missing, undecided, faster, added, unchanged, kinds };

  // One row of a table.
  struct Entry {
    double size = 0;  // Of its change, by which the rows are sorted.
    std::string benchmark;
    std::string device;
    std::string state;
    Verdict verdict;
    std::string note;
  };

  // The states of one kind: how many there are, and those with the largest changes.
  struct Section {
    size_t count = 0;
    std::vector<Entry> largest;
  };

  void keep(Kind kind, const Timings& timings, const Verdict& verdict, std::string_view note);
  std::string table_of(const Section& section) const;

  std::array<Section, kinds> sections_;
  std::set<std::string, std::less<>> devices_;
};

}  // namespace tunedb
