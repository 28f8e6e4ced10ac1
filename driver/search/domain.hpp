#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <unordered_set>
#include <vector>

#include "model/space.hpp"
#include "util/hash.hpp"

namespace tunedb {

// The same in every process, so that shards agree on it.
struct VariantHash {
  uint64_t operator()(const Variant& variant) const {
    return hash64({reinterpret_cast<const char*>(variant.data()), variant.size() * sizeof(int64_t)}, 0);
  }
};

using VariantSet = std::unordered_set<Variant, VariantHash>;

// The codes that a search may give one parameter, ascending: a range, which may be too long to list, or a
// list.
class ParameterCodes {
public:
  explicit ParameterCodes(Parameter range) : range_(std::move(range)), is_ordered_(range_.is_ordered()) {}
  explicit ParameterCodes(std::vector<int64_t> ascending) : listed_(std::move(ascending)) {}

  uint64_t size() const { return listed_.empty() ? range_.size() : listed_.size(); }
  int64_t at(uint64_t index) const { return listed_.empty() ? range_.at(index) : listed_[index]; }
  std::optional<uint64_t> index_of(int64_t value) const;
  bool is_ordered() const { return is_ordered_; }
  // The number that a code of an ordered parameter stands for.
  double number(int64_t code) const { return number_in(range_.value(code)); }

private:
  Parameter range_;
  std::vector<int64_t> listed_;
  bool is_ordered_ = true;
};

// The variants that a strategy may propose.
struct Domain {
  std::vector<ParameterCodes> parameters;
  // Rules out combinations, for about a microsecond a call. Empty: all are allowed.
  std::function<bool(const Variant&)> allows;

  // All that may be allowed, where they are too few among the combinations to be found by drawing.
  std::shared_ptr<const std::vector<Variant>> listed;

  static Domain of(const Space& space);
  // All combinations, allowed or not.
  double size() const;
  bool holds(const Variant& variant) const;
};

// One of several disjoint parts of some work.
struct Shard {
  uint64_t index = 0;
  uint64_t count = 1;

  bool takes(uint64_t position) const { return position % count == index; }
};

// The allowed variants of a domain in a seeded random order, in constant memory.
// Each comes once; beyond 2^62 combinations they are independent draws, which in practice do not repeat.
class Shuffle {
public:
  // Gives up after this many combinations in a row that are not allowed.
  static constexpr uint64_t most_refusals = 4'000'000;

  Shuffle(Domain domain, uint64_t seed, Shard shard = {});
  std::optional<Variant> next();

private:
  uint64_t permuted(uint64_t position) const;
  void combination_at(uint64_t position, Variant& variant) const;

  Domain domain_;
  uint64_t seed_;
  Shard shard_;
  uint64_t size_ = 1;
  bool is_countable_;
  uint64_t position_ = 0;
  uint64_t allowed_ = 0;
};

}  // namespace tunedb
