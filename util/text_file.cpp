#include <iconv.h>
#include <zlib.h>

#include <array>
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
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) != -1) {
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
  }
  if (in_left > 0) throw NotText("{} cannot be read as UTF-16; save it as UTF-8", path.string());
  text.resize(text.size() - out_left);
  return text;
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
