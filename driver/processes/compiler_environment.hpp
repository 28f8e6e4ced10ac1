#pragma once

#include <string>

#include "util/files.hpp"

namespace tunedb {

// A line NAME=value for each variable that is set and that changes what nvcc, gcc or clang make.
inline std::string compiler_environment() {
  std::string lines;
  for (const char* name : {"NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS", "NVCC_CCBIN", "PTXAS_FLAGS",
                           "CUDAFE_FLAGS", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",
                           "COMPILER_PATH", "GCC_EXEC_PREFIX", "CCC_OVERRIDE_OPTIONS"}) {
    if (const std::string value = environment(name); !value.empty()) lines.append(name) += '=' + value + '\n';
  }
  return lines;
}

}  // namespace tunedb
