#pragma once

#include <type_traits>

namespace cuda::std::execution {

// Here an environment is the selector itself, or int if it has none.
template <class Env, class Query, class Default, class...>
using __query_result_or_t =
    ::std::conditional_t<::std::is_same_v<::std::decay_t<Env>, int>, Default, ::std::decay_t<Env>>;

template <class Env, class Query, class Default>
constexpr __query_result_or_t<Env, Query, Default> __query_or(const Env&, Query, Default&&) {
  return {};
}

}  // namespace cuda::std::execution
