#include "driver/engine/output_rules.hpp"

#include "util/regex.hpp"
#include "util/text.hpp"

namespace tunedb {

OutputRules::OutputRules(std::optional<double> given, const Goal& goal) : tolerance(given) {
  static const Regex names_an_error(
      "(?<![a-z])(max|mean|abs|rel)*(err|error|diff|difference|deviation|residual|accuracy|loss|ulp|p?snr|"
      "ssim|mismatch|r?mse|mae)(e?s)?(?![a-z])",
      Regex::Use::search);
  for (const Requirement& requirement : goal.requirements) {
    for (const Requirement::Operand& operand : requirement.operands) {
      if (!given && names_an_error.matches(lowercase(operand.metric)))
        requirement_on_error = requirement.text;
    }
  }
}

std::string OutputRules::check_note() const {
  return requirement_on_error.empty() ? "the tolerance is none" : "it meets " + requirement_on_error;
}

}  // namespace tunedb
