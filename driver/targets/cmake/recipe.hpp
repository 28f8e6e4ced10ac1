#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "util/files.hpp"
#include "util/shell.hpp"

namespace tunedb {

// One command that compiles a source.
struct CompileStep {
  std::vector<std::string> words;
  std::string source;
  std::string object;
};

// Gives a command's compiler and flags, without the places of files.
std::string flags_of(const std::vector<std::string>& words);
// The compiler among a command's words. Launchers such as ccache stand before it.
std::string compiler_of(const std::vector<std::string>& words);

// The commands that compile and link one target, which can be run with outputs and a header of their own.
class Recipe {
public:
  // `commands` is what `ninja -t commands TARGET` printed.
  Recipe(std::string target, std::string_view commands);

  // Whether the commands show all that they read and write, and so can be run apart.
  bool is_separable() const { return !executable_.empty() && !uses_response_file_; }
  bool uses_response_file() const { return uses_response_file_; }
  bool compiles_with_response_file() const { return compiles_with_response_file_; }
  // Whether a compiler is given "<target>.h".
  bool reads_header() const { return reads_header_; }
  // Its own commands that compile, and the one that links.
  const std::vector<CompileStep>& compiles() const { return compiles_; }
  const std::vector<std::string>& link_words() const { return link_words_; }
  // The commands that compile its libraries.
  const std::vector<CompileStep>& library_compiles() const { return library_compiles_; }
  const std::vector<std::string>& objects() const { return objects_; }
  // The commands of the libraries that it links.
  const std::vector<std::string>& prerequisites() const { return prerequisites_; }
  // Its compilers and their flags, without the places of files.
  std::string flags() const;

  // A script, for the build directory, that reads "<folder>/<target>.h" and makes "<folder>/<target>".
  // Line information is for profilers, and is asked only of CUDA compilers.
  std::string script(const fs::path& build_directory, const fs::path& folder,
                     bool with_line_info = false) const;

  // The same recipe with another source, and further flags, in place of one of its sources.
  Recipe with_source(const std::string& source, const fs::path& other, const std::string& flags) const;
  // The same recipe for another copy of a checkout. What lies in the build directory is used where it is.
  Recipe in_checkout(const fs::path& from, const fs::path& to, const fs::path& build_directory) const;
  // Where `script` puts the object of one of its compiles.
  fs::path object_in(const fs::path& folder, const CompileStep& step) const;

private:
  Recipe with_words(const std::function<std::string(const ShellWord&)>& spell) const;
  bool is_header(std::string_view word) const;

  std::string target_;
  std::vector<std::string> commands_;
  std::vector<std::string> prerequisites_;
  std::vector<CompileStep> compiles_;
  std::vector<CompileStep> library_compiles_;
  std::vector<std::string> link_words_;
  std::vector<std::string> objects_;
  std::vector<std::string> outputs_;
  std::string executable_;
  bool reads_header_ = false;
  bool uses_response_file_ = false;
  bool compiles_with_response_file_ = false;
};

// The objects and libraries that a link command names, by path or with -l and -L. It runs in `directory`.
// Those of the system, the CUDA toolkit and the driver are left out: they differ from node to node, and the
// toolkit's and the driver's versions are recorded apart.
std::vector<fs::path> linked_files(const std::vector<std::string>& words, const fs::path& directory);

}  // namespace tunedb
