#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "backend.hpp"
#include "catalog.hpp"
#include "json.hpp"
#include "runner.hpp"

// Devices, benchmarks and results in NVBench's JSON, and the files of samples beside it.
namespace tunedb::bench {

// Creates missing folders, and throws if anything fails.
void write_file(const std::filesystem::path& path, std::string_view contents);

// Numbered files of bare float32 in a folder beside a JSON file.
class SidecarFolder {
public:
  SidecarFolder(const std::filesystem::path& json_file, std::string_view suffix);

  // Returns the new file's name relative to the JSON file's folder.
  std::string write(const std::vector<float>& values);

private:
  std::filesystem::path folder_;
  int written_ = 0;
};

Json devices_json(const std::vector<Device>& devices);
Json benchmarks_json(const Catalog& catalog);

// A result also says which types were run.
std::vector<Json> axes_json(const std::vector<Axis>& axes, bool in_result);

// Also writes the sidecars that the result names, if `output` asks for them.
Json result_json(const std::vector<std::string>& arguments, const std::vector<Device>& devices,
                 const std::vector<JobResult>& results, const JsonOutput& output);

}  // namespace tunedb::bench
