#pragma once

#include <optional>
#include <string>

#include "model/goal.hpp"

namespace tunedb {

// A verification's `check_note` ends in this if a flag set the tolerance, so that it holds for no search
// without one.
inline constexpr std::string_view note_of_tolerance_flag = "; --tolerance was given";

// How closely a variant's output must agree with base's.
struct OutputRules {
  // How far floats may differ. Without one, their type decides. If it is infinite, nothing is compared.
  std::optional<double> tolerance;
  // The goal's requirement on an error. A benchmark that has one trades accuracy on purpose.
  std::string requirement_on_error;

  OutputRules() = default;
  // A tolerance that the user gives overrules the requirement.
  OutputRules(std::optional<double> given, const Goal& goal);

  bool compares() const { return requirement_on_error.empty() && !(tolerance && std::isinf(*tolerance)); }
  // Where nothing is compared, these give a Trial's `checked` and `check_note`.
  std::string checked() const { return requirement_on_error.empty() ? "" : "own"; }
  std::string check_note() const;
};

}  // namespace tunedb
