#pragma once

#include <string_view>

namespace tunedb {

// Other tools' files do not say which way a metric points. This tells whether its name is that of a rate or
// a score, of which more is better.
bool is_named_as_maximized(std::string_view metric);

}  // namespace tunedb
