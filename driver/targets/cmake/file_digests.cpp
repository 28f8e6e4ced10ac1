#include "driver/targets/cmake/file_digests.hpp"

#include "driver/inputs/file_roles.hpp"
#include "model/tuning_comments.hpp"
#include "util/file_state.hpp"
#include "util/hash.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A larger file is a library or data, and is read a piece at a time.
constexpr size_t piece_bytes = size_t{4} << 20;

bool is_system_header(const fs::path& file) {
  const std::string path = file.lexically_normal();
  return path.starts_with("/usr/include/") || (path.starts_with("/usr/lib/") && !contains(path, "/bin/"));
}

}  // namespace

const std::string& FileDigests::of(const fs::path& file) {
  const auto [found, is_new] = digests_.try_emplace(file.string());
  std::string& value = found->second;
  std::error_code absent;
  if (!is_new || is_system_header(file) || !fs::is_regular_file(file, absent)) return value;
  if (fs::file_size(file) > piece_bytes && contains(read_head(file, 4096), {"\0", 1}))
    return value = digest_of_file(file);
  const std::string text = read_file(file, SIZE_MAX);
  if (is_emitted_code(text)) return value;
  // Hardly any file has a tuning comment or a byte-order mark, and going through lines takes time.
  const bool is_plain = !contains(text, "%RANGE%") && !contains(text, "%WHERE%") &&
                        !contains(text, "%INPUT%") && !text.starts_with('\xef');
  return value = is_plain ? digest(text) : digest(strip_tuning_comments(text));
}

}  // namespace tunedb
