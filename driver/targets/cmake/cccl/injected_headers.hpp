#pragma once

#include <map>
#include <string>
#include <string_view>

namespace tunedb {

// The text of a .cuh file of this folder.
inline std::string injected_header(const std::string& name) {
  static const std::map<std::string_view, std::string_view> embedded = {
#include "cccl_headers.inc"
  };
  return std::string(embedded.at("targets/cmake/cccl/" + name));
}

}  // namespace tunedb
