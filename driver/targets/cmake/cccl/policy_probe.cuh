// This is included before a CUB benchmark's source. The program then runs no benchmark, and needs no GPU. It
// reads lines from descriptor 3, each with an architecture and a value for each parameter, and answers with
// the policies that the benchmark's selectors and CUB's own give.
#include <unistd.h>

#include <cstdio>
#include <sstream>
#include <type_traits>

#include <cuda/__device/compute_capability.h>
#include <cuda/std/__execution/env.h>

// The linker gathers the functions that this names, so they can be called before the benchmark's own
// initializers. GCC ignores a priority on the constructor of a template.
#define TUNEDB_CALL_FIRST(function) \
  asm(".pushsection tunedb_calls, \"aw\"; .balign 8; .quad %c0; .popsection" : : "i"(function))
extern "C" __attribute__((weak)) void (*const __start_tunedb_calls[])(), (*const __stop_tunedb_calls[])();

namespace tunedb_probe {

// One line of the source that uses a parameter's macro, or one selector. Each instance lists itself.
struct Use {
  int parameter;
  bool was_read;
  Use* next;
};
struct Selector {
  void (*print)(std::ostream&, int architecture);
  Selector* next;
};
static Use* uses;
static Selector* selectors;
static int values[64];

template <int Parameter, int Line>
struct UseAt {
  static inline Use use = {Parameter, false, nullptr};
  __attribute__((used, noinline)) static void list() {
    TUNEDB_CALL_FIRST(&list);
    use.next = uses;
    uses = &use;
  }
};

template <void (*)()>
struct Instantiated {};

// A parameter's macro may stand for this. What is evaluated at run time then sees the requested value.
template <int Parameter, int Line>
__host__ __device__ constexpr int value(int compiled) {
#ifndef __CUDA_ARCH__
  (void)Instantiated<&UseAt<Parameter, Line>::list>{};
  if (!__builtin_is_constant_evaluated())
    return UseAt<Parameter, Line>::use.was_read = true, values[Parameter];
#endif
  return compiled;
}

// CUB has chosen between the benchmark's selector and its own.
template <class Chosen, class Shipped, class = void>
struct Choice {
  using type = void;
};
template <class Chosen, class Shipped>
struct Choice<Chosen, Shipped,
              std::enable_if_t<!std::is_same_v<Chosen, Shipped>,
                               decltype(void(std::declval<std::ostream&>()
                                             << Chosen{}(cuda::compute_capability{})
                                             << Shipped{}(cuda::compute_capability{})))>> {
  static void print(std::ostream& out, int architecture) {
    const cuda::compute_capability card(architecture / 10, architecture % 10);
    out << '\t' << Chosen{}(card) << '\t' << Shipped{}(card);
  }
  __attribute__((used, noinline)) static void list() {
    TUNEDB_CALL_FIRST(&list);
    static Selector selector = {print, selectors};
    selectors = &selector;
  }
  using type = Instantiated<&list>;
};

template <class Chosen, class Shipped,
          class = typename Choice<std::decay_t<Chosen>, std::decay_t<Shipped>>::type>
struct Noted {
  using type = Chosen;
};

// An answer has the values of the parameters that something other than a selector uses, and then the
// policies.
__attribute__((constructor(101))) static void answer_and_exit() {
  for (auto call = __start_tunedb_calls; call != __stop_tunedb_calls; ++call) (*call)();
  FILE* const requests = fdopen(3, "r");
  for (int architecture = 0, count = 0; std::fscanf(requests, "%d %d", &architecture, &count) == 2;) {
    for (int i = 0; i < count && std::fscanf(requests, "%d", &values[i]) == 1;) ++i;
    for (Use* use = uses; use != nullptr; use = use->next) use->was_read = false;
    std::ostringstream policies;
    for (Selector* selector = selectors; selector != nullptr; selector = selector->next)
      selector->print(policies, architecture);
    for (Use* use = uses; use != nullptr; use = use->next) {
      if (!use->was_read) dprintf(3, "%d ", values[use->parameter]);
    }
    dprintf(3, "%s\n", policies.str().c_str());
  }
  _exit(0);
}

}  // namespace tunedb_probe

namespace cuda::std::execution {

template <class Env, class Query, class Default, class... Rest>
using tunedb_query_result_or_t =
    typename ::tunedb_probe::Noted<__query_result_or_t<Env, Query, Default, Rest...>, Default>::type;

template <class Env, class Query, class Default, class... Rest>
__host__ __device__ constexpr tunedb_query_result_or_t<const Env&, Query, Default, Rest...> tunedb_query_or(
    const Env& env, Query query, Default&& fallback, Rest&&... rest) {
  return __query_or(env, query, static_cast<Default&&>(fallback), static_cast<Rest&&>(rest)...);
}

}  // namespace cuda::std::execution

#define __query_result_or_t tunedb_query_result_or_t
#define __query_or(...) tunedb_query_or(__VA_ARGS__)
