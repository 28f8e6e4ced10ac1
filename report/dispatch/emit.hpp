#pragma once

#include <set>
#include <string>
#include <string_view>

#include "analysis/dispatch/table.hpp"
#include "report/query.hpp"

// Tables as code and data for a library to ship. No name in them depends on which variants or devices were
// measured, and what users have named is only ever a string or a plain identifier.
namespace tunedb::dispatch {

// A C++17 header for one table.
std::string cpp_header(const Table& table, const std::string& in_namespace);
// It is `tunedb_dispatch::` and the benchmark's name.
std::string default_namespace(const Table& table);

std::string python_module(const Table& table);

// One element of the array that schema/dispatch.schema.json describes.
std::string json_table(const Table& table);
// For each device, a JSON object that says which results the table is made from.
std::vector<std::string> json_sources(const Table& table);

// A Python module that gives each kernel which `tunedb triton` has tuned its config. Throws Error if there is
// none.
std::string triton_module(const Query& query);

// A string literal in printable ASCII.
std::string cpp_string(std::string_view text);
// The text with an underscore for each character that an identifier cannot hold. A keyword, or a name that is
// already taken, gets underscores at its end. The result is added to `taken`.
std::string cpp_identifier(std::string_view text, std::set<std::string>& taken);
// Whether it is one or more identifiers with `::` between them.
bool is_cpp_namespace(std::string_view text);

}  // namespace tunedb::dispatch
