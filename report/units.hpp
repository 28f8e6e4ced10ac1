#pragma once

#include <string>

#include "model/samples.hpp"
#include "report/output.hpp"

namespace tunedb {

// A value as people see it, with its unit; empty if it is unknown.
// With a relative standard `error`, a time, rate, score or change ends at the first digit that is uncertain.
std::string shown(double value, Style style, double error = unknown);
std::string shown(const Cell& cell, Style style, double error = unknown);
// The interval of a change: "+1.2% to +3.4%". It is empty if an end is unknown.
std::string shown_interval(double low, double high);
// The relative standard error that an interval of three errors either way stands for.
inline double error_of_interval(double low, double high) { return (high - low) / 6; }
// "Elements{io}=2^28, Bins=32".
std::string shown(const Point& point);

// "2026-03-01 14:05:09".
std::string shown_date(double seconds);
// "2026-03-01T14:05:09Z".
std::string iso_date(double seconds);

}  // namespace tunedb
