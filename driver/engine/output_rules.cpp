#include "driver/engine/output_rules.hpp"

#include "util/regex.hpp"
#include "util/text.hpp"

namespace tunedb {

OutputRules::OutputRules(std::optional<double> given, const Goal& goal) : tolerance(given) {
  static const Regex names_an_error(
      ".*(err|diff|devia|resid|accura|loss|ulp|snr|ssim|mismatch|(^|_)(r?mse|mae)($|_)).*");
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
