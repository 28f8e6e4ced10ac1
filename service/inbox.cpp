#include "service/inbox.hpp"

#include <unistd.h>

#include <fstream>

#include "db/check.hpp"
#include "util/interrupt.hpp"
#include "util/process.hpp"
#include "util/scratch_directory.hpp"
#include "util/text.hpp"

namespace tunedb::service {
namespace {

constexpr int most_under_way = 16;
// Well within the ten minutes that a sweep waits for the database.
constexpr double most_merge_seconds = 300;

std::string without_path(std::string_view message, const fs::path& upload) {
  return replace_all(trim(message), upload.string(), "the upload");
}

}  // namespace

Answer Inbox::terms() const { return {json_type, fmt::format("{{\"max_bytes\":{}}}\n", most_bytes_)}; }

void Inbox::check_size(size_t bytes) const {
  if (bytes <= most_bytes_) return;
  throw Refusal(
      413, "the upload is over the limit of {} MiB; push less with -R, or serve with a larger --max-upload",
      most_bytes_ >> 20);
}

Answer Inbox::receive(const Body& body) {
  const bool is_crowded = ++under_way_ > most_under_way;
  const std::shared_ptr<void> place(nullptr, [&](void*) { --under_way_; });
  if (is_crowded) throw Refusal(503, "{} pushes are under way; try again soon", most_under_way);
  const ScratchDirectory folder;
  const fs::path upload = folder / "upload.db";
  spool(body, upload);
  try {
    check_upload(upload);
  } catch (const Error& cause) {
    throw Refusal(422, "{}", without_path(cause.what(), upload));
  }
  return merge(upload);
}

void Inbox::spool(const Body& body, const fs::path& upload) const {
  std::ofstream file(upload, std::ios::binary);
  size_t bytes = 0;
  // Counted again here, as a compressed body is larger than it was announced.
  const bool is_whole = body([&](const char* data, size_t size) {
    return (bytes += size) <= most_bytes_ && !is_interrupted() &&
           file.write(data, static_cast<std::streamsize>(size));
  });
  check_size(bytes);
  throw_if_interrupted();
  if (!file.flush()) throw Refusal(507, "the service has no room for the upload; free some in its TMPDIR");
  if (!is_whole) throw Refusal(408, "the upload broke off after {} bytes; send it again", bytes);
}

// In a process of its own, whatever an upload does to its reader cannot end the service or keep its memory.
Answer Inbox::merge(const fs::path& upload) {
  const std::scoped_lock lock(merging_);
  const Exit exit = run_process(
      {.arguments = {own_program(), "import", upload, "--db", fs::absolute(database_), "--format", "json"},
       .timeout = most_merge_seconds,
       .keep_stdout = true});
  if (exit.succeeded()) return {json_type, replace_all(exit.output, upload.string(), "upload")};
  if (exit.timed_out || exit.signal != 0)
    throw Refusal(exit.timed_out ? 503 : 422, "nothing was imported: {}; push less with -R", exit.describe());
  const bool is_our_trouble = contains(exit.log, fs::absolute(database_).string());
  throw Refusal(is_our_trouble ? 503 : 422, "{}", without_path(replace_all(exit.log, "error: ", ""), upload));
}

}  // namespace tunedb::service
