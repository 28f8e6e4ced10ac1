#include "driver/search/domain.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace tunedb {
namespace {

uint64_t mix(uint64_t seed, uint64_t first, uint64_t second) {
  const std::array<uint64_t, 2> words = {first, second};
  return hash64({reinterpret_cast<const char*>(words.data()), sizeof words}, seed);
}

}  // namespace

std::optional<uint64_t> ParameterCodes::index_of(int64_t value) const {
  if (listed_.empty()) {
    if (!range_.holds(value)) return std::nullopt;
    return static_cast<uint64_t>((value - range_.first) / range_.step);
  }
  const auto found = std::ranges::lower_bound(listed_, value);
  if (found == listed_.end() || *found != value) return std::nullopt;
  return static_cast<uint64_t>(found - listed_.begin());
}

Domain Domain::of(const Space& space) {
  Domain domain;
  for (const Parameter& range : space.parameters) domain.parameters.emplace_back(range);
  return domain;
}

double Domain::size() const {
  double product = parameters.empty() ? 0 : 1;
  for (const ParameterCodes& parameter : parameters) product *= static_cast<double>(parameter.size());
  return product;
}

bool Domain::holds(const Variant& variant) const {
  const auto has = [](const ParameterCodes& parameter, int64_t value) {
    return parameter.index_of(value).has_value();
  };
  return std::ranges::equal(parameters, variant, has) && (!allows || allows(variant));
}

Shuffle::Shuffle(Domain domain, uint64_t seed, Shard shard)
    : domain_(std::move(domain)), seed_(seed), shard_(shard), is_countable_(domain_.size() <= 0x1p62) {
  for (const ParameterCodes& parameter : domain_.parameters) size_ *= parameter.size();
  if (!is_countable_) size_ = UINT64_MAX;
  if (domain_.listed) size_ = domain_.listed->size();
  if (domain_.parameters.empty()) size_ = 0;
}

// A Feistel network permutes the next power of four; walking on until it lands inside permutes the domain.
uint64_t Shuffle::permuted(uint64_t position) const {
  const auto half = static_cast<unsigned>(std::bit_width(size_ - 1) + 1) / 2;
  const uint64_t mask = (uint64_t{1} << half) - 1;
  do {
    uint64_t left = position >> half;
    uint64_t right = position & mask;
    for (uint64_t round = 0; round < 6; ++round) {
      left ^= mix(seed_, round, right) & mask;
      std::swap(left, right);
    }
    position = left << half | right;
  } while (position >= size_);
  return position;
}

void Shuffle::combination_at(uint64_t position, Variant& variant) const {
  if (domain_.listed) return void(variant = (*domain_.listed)[permuted(position)]);
  uint64_t rest = is_countable_ ? permuted(position) : 0;
  for (size_t i = 0; i < variant.size(); ++i) {
    const ParameterCodes& parameter = domain_.parameters[i];
    variant[i] = parameter.at((is_countable_ ? rest : mix(seed_, position, i)) % parameter.size());
    rest /= parameter.size();
  }
}

std::optional<Variant> Shuffle::next() {
  Variant variant(domain_.parameters.size());
  for (uint64_t refusals = 0; position_ < size_;) {
    combination_at(position_++, variant);
    if (!domain_.allows || domain_.allows(variant)) {
      if (shard_.takes(allowed_++)) return variant;
      refusals = 0;
    } else if (++refusals == most_refusals) {
      position_ = size_;
    }
  }
  return std::nullopt;
}

}  // namespace tunedb
