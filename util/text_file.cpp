#include <zlib.h>

#include <array>
#include <cstring>
#include <memory>

#include "util/files.hpp"
#include "util/unicode.hpp"

// The one place where a file's bytes become text.
namespace tunedb {
namespace {

std::string gunzipped(const fs::path& path, size_t limit) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw Error("cannot read {}: {}; check its permissions", path.string(), system_reason());
  std::string bytes;
  std::array<char, 65536> piece{};
  for (int got = 0; (got = gzread(file.get(), piece.data(), piece.size())) > 0;) {
    bytes.append(piece.data(), static_cast<size_t>(got));
    if (bytes.size() > limit) {
      throw Error("{} unpacks to more than the limit of {} bytes; check that it is the right file",
                  path.string(), limit);
    }
  }
  int code = Z_OK;
  gzerror(file.get(), &code);
  if (code != Z_OK)
    throw Error("{} is compressed with gzip, but is cut off or damaged; copy it again", path.string());
  return bytes;
}

// Windows PowerShell's `>` and a spreadsheet's "Unicode text" write UTF-16, with a byte-order mark.
std::string from_utf16(const fs::path& path, std::string bytes) {
  if (bytes.starts_with("\xfe\xff")) {
    for (size_t i = 1; i < bytes.size(); i += 2) std::swap(bytes[i - 1], bytes[i]);
  }
  std::u16string units(bytes.size() / 2, u'\0');
  std::memcpy(units.data(), bytes.data(), units.size() * 2);
  try {
    // Unlike iconv, this conversion loads no module of the C library, which a packaged program does not
    // carry.
    if (bytes.size() % 2 == 0) return fs::path(units).string();
  } catch (const fs::filesystem_error&) {  // NOLINT(bugprone-empty-catch): the error below says more.
  }
  throw NotText("{} cannot be read as UTF-16; save it as UTF-8", path.string());
}

}  // namespace

std::string read_text(const fs::path& path, size_t limit) {
  std::string text = read_file(path, limit);
  if (text.starts_with("\x1f\x8b")) text = gunzipped(path, limit);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) text = from_utf16(path, std::move(text));
  // Zeros further on are damage, whose place the file's reader can name.
  constexpr size_t bytes_that_tell = 32;
  if (text.find('\0') < bytes_that_tell)
    throw NotText("{} is not UTF-8 text; save it as that", path.string());
  text.erase(0, text.size() - without_byte_order_mark(text).size());
  return text;
}

}  // namespace tunedb
