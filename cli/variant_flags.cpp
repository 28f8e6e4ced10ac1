#include "cli/measuring.hpp"

#include <algorithm>

#include "driver/search/allowed.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb::cli {

std::vector<Variant> named_variants(const Arguments& arguments, const Space& space) {
  std::vector<Variant> variants;
  for (const std::string& label : arguments.list("--variant")) {
    const auto variant = space.variant(label);
    if (!variant || variant == space.base_variant() || contains(variants, *variant)) continue;
    if (!space.holds(*variant))
      throw UsageError("the variant {} lies outside its ranges; see `tunedb list`, or widen its %RANGE%",
                       label);
    variants.push_back(*variant);
  }
  return variants;
}

void keep_those_with_named_variants(const Arguments& arguments, const BenchmarkList& registry,
                                    std::vector<std::string>& benchmarks) {
  const std::vector<std::string> labels = arguments.list("--variant");
  for (const std::string& label : labels) {
    const auto fits = [&](const std::string& benchmark) {
      return registry.space(benchmark).variant(label).has_value();
    };
    if (label == base_label || std::ranges::any_of(benchmarks, fits)) continue;
    throw UsageError(
        "'{}' is no variant of these benchmarks; a label gives each parameter of `tunedb list`, as in "
        "ipt_7.tpb_128",
        one_line(label));
  }
  if (labels.empty() || contains(labels, base_label)) return;
  std::erase_if(benchmarks, [&](const std::string& benchmark) {
    const Space space = registry.space(benchmark);
    const auto names_base = [&](const std::string& label) {
      return space.base_variant() && space.variant(label) == space.base_variant();
    };
    const auto of_base = std::ranges::find_if(labels, names_base);
    if (of_base != labels.end())
      log::note("{} has base's values, so in {} it is called base", *of_base, benchmark);
    return named_variants(arguments, space).empty() && of_base == labels.end();
  });
}

std::vector<std::string> conditions_for(const Arguments& arguments, const Space& space) {
  std::vector<std::string> conditions;
  for (const std::string& text : arguments.list("--where")) {
    try {
      parse_condition(text, space);
      conditions.push_back(text);
    } catch (const UnknownParameter&) {
      continue;
    }
  }
  return conditions;
}

void check_conditions(const Arguments& arguments, const BenchmarkList& registry,
                      const std::vector<std::string>& benchmarks) {
  for (const std::string& text : arguments.list("--where")) {
    std::vector<std::string> complaints;
    bool fits_any = false;
    for (const std::string& benchmark : benchmarks) {
      const Space space = registry.space(benchmark);
      try {
        parse_condition(text, space);
        fits_any = true;
      } catch (const UnknownParameter& error) {
        if (!space.parameters.empty() || benchmarks.size() == 1)
          complaints.push_back(benchmark + ": " + error.what());
      }
    }
    if (!complaints.empty() && (!fits_any || arguments.has("--strict")))
      throw UsageError("{}", complaints.front());
    for (const std::string& complaint : complaints) log::warn("{}, so it is ignored there", complaint);
  }
}

}  // namespace tunedb::cli
