#pragma once

#include "driver/targets/cmake/build_directory.hpp"
#include "driver/targets/cmake/fingerprint.hpp"
#include "model/sweep.hpp"

namespace tunedb {

// How `ab` has a base of CCCL's built: outside Ninja, with only some types, and beside the NVBench that the
// build directory already has.
struct PrivateBase {
  std::string macros;  // The header that chooses the types.
  fs::path checkout;
  fs::path worktree;  // The sources are taken from here in place of the checkout, unless it is empty.
};

// Builds one benchmark's variants, each into a folder of its own.
class Builder {
public:
  // Its base must have been built. Whatever the build tool took to be up to date, but is not, is built again.
  Builder(BuildDirectory& directory, std::string benchmark, const Space& space, unsigned jobs);

  // Builds base itself. Throws BaseBuildError.
  Builder(BuildDirectory& directory, const Sweep& named, const PrivateBase& base);

  fs::path base_executable() const;
  fs::path folder_of_base_objects() const {
    return private_folder_ ? private_folder_->path() : directory_.folder_of(base_);
  }
  // A private base has none.
  const std::optional<Fingerprint>& fingerprint() const { return fingerprint_; }
  // Throws Error if the sources were edited since, so that no timing is stored under the wrong ones.
  void require_same_sources();
  // Builds base once more if need be: one that was already built would seem to take no time.
  double base_build_time();
  // What this base took to build, if tunedb saw that, now or in an earlier command; otherwise unknown.
  double known_base_build_time() const;

  // Whether nvcc compiles its kernels to their final code, so that ptxas knows what they take.
  bool has_ptxas_report() const { return has_ptxas_report_; }
  // Base's kernels. If tunedb did not see this base compiled, it compiles it once more, or else knows of
  // none.
  const PtxasReport& base_kernels(bool may_compile);

  // Whether several can be built at once. If not, each needs the directory's lock.
  bool builds_side_by_side();
  // Makes "<folder>/<benchmark>.variant", or without a header "<folder>/<benchmark>.base". Only builds that
  // run side by side can be given line information.
  Command command(const std::optional<std::string>& header, const fs::path& folder,
                  bool with_line_info = false);
  // The same with a recipe that was made from the variant's.
  Command command(const Recipe& recipe, const std::string& header, const fs::path& folder) const;
  // These are there only where variants are built side by side.
  const Recipe& base_recipe() const { return *base_recipe_; }
  const Recipe& variant_recipe() const { return *variant_recipe_; }
  fs::path executable(const fs::path& folder, bool is_base) const {
    return folder / (is_base ? base_ : variant_);
  }

private:
  fs::path build_time_file() const { return directory_.path() / ".tunedb" / (base_ + ".seconds"); }
  fs::path ptxas_file() const { return directory_.path() / ".tunedb" / (base_ + ".ptxas"); }
  void remember_base_build_time(double seconds) const;
  void remember_base_kernels(const std::string& ptxas_text);
  void find_base_kernels();
  double rebuild_base();
  void examine_variant();
  Command script_command(const std::string& script, const fs::path& folder) const;

  BuildDirectory& directory_;
  std::string benchmark_;
  std::string base_ = benchmark_ + ".base";
  std::string variant_ = benchmark_ + ".variant";
  unsigned jobs_ = 1;
  std::unique_ptr<TemporaryDirectory> private_folder_;
  std::optional<Recipe> base_recipe_;
  std::optional<Recipe> variant_recipe_;
  std::optional<Fingerprint> fingerprint_;
  std::optional<bool> side_by_side_;
  bool has_ptxas_report_ = false;
  std::optional<PtxasReport> base_kernels_;
};

}  // namespace tunedb
