#pragma once

#include "db/reader.hpp"

// The files of results that are text, as opposed to databases.
namespace tunedb {

// The file is sound JSON, but holds nothing that tunedb reads.
class ForeignJson : public Error {
public:
  using Error::Error;
};

// Tells the format by the contents, and reads the file whole. Throws Error, which lists the formats if it
// is none of them.
std::shared_ptr<Reader> read_text_format(const fs::path& path, const OnDamage& on_damage);

// A file's name without its folder and ending: "a/b.json" and "a/b.json.gz" both give "b".
std::string result_name(const fs::path& path);

}  // namespace tunedb
