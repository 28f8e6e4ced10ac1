#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <optional>
#include <ranges>
#include <vector>

// Short forms of the standard algorithms, for what C++20 takes several lines to say.
namespace tunedb {

// The result of `function` for each element.
template <class Range, class Function>
auto mapped(Range&& range, Function function) {
  std::vector<std::decay_t<std::invoke_result_t<Function&, std::ranges::range_reference_t<Range>>>> results;
  results.reserve(std::size(range));
  for (auto&& element : range) results.push_back(std::invoke(function, element));
  return results;
}

template <class Map>
auto keys_of(const Map& map) {
  return mapped(map, &Map::value_type::first);
}

// Whether an element, or what `member` gives of one, equals the value.
template <class Range, class Value, class Member = std::identity>
  requires requires(Range& range, const Value& value, Member member) {
    std::ranges::find(range, value, member);
  }
bool contains(Range&& range, const Value& value, Member member = {}) {
  return std::ranges::find(range, value, member) != std::ranges::end(range);
}

// The place of the first such element, or the size if there is none.
template <class Range, class Value, class Member = std::identity>
size_t index_of(const Range& range, const Value& value, Member member = {}) {
  return static_cast<size_t>(std::ranges::find(range, value, member) - std::ranges::begin(range));
}

template <class Range, class Predicate>
size_t count_where(const Range& range, Predicate predicate) {
  return static_cast<size_t>(std::ranges::count_if(range, predicate));
}

template <class Element, class Range = std::initializer_list<Element>>
void append(std::vector<Element>& to, const Range& more) {
  to.insert(to.end(), std::begin(more), std::end(more));
}

template <class Element>
void append(std::vector<Element>& to, std::vector<Element>&& more) {
  std::ranges::move(more, std::back_inserter(to));
}

// The enumerator whose name stands at its place in `names`.
template <class Enum, class Names, class Name>
std::optional<Enum> enumerator_named(const Names& names, const Name& name) {
  return contains(names, name) ? std::optional(static_cast<Enum>(index_of(names, name))) : std::nullopt;
}

}  // namespace tunedb
