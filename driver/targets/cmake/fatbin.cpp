#include "driver/targets/cmake/fatbin.hpp"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "driver/processes/diagnosis.hpp"
#include "util/error.hpp"
#include "util/process.hpp"

// NVIDIA does not document the layout. This is what nvcc 12.4 to 13.2 write.
namespace tunedb {
namespace {

// The section holds one container for each source file, and a container holds its images.
struct FatbinContainerHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_bytes;
  uint64_t body_bytes;
};

// The start of the header of an image.
struct FatbinImageHeader {
  uint16_t kind;
  uint16_t version;
  uint32_t header_bytes;
  uint64_t body_bytes;
  uint32_t compressed_bytes;
  uint32_t options_offset;
  uint32_t code_version;
  uint32_t architecture;
  uint64_t name_place;
  uint64_t flags;
  uint64_t reserved;
  uint64_t plain_bytes;
};

constexpr uint32_t fatbin_magic = 0xba55ed50;
constexpr uint16_t machine_code_kind = 2;
constexpr uint64_t architecture_specific_flag = 1 << 20;

// Removes a header and its body from the front of `bytes`, and gives the body.
template <class Header>
std::string_view take_record(std::string_view& bytes, Header& header) {
  header = {};
  if (bytes.size() >= sizeof header) bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  if (header.header_bytes < sizeof header || header.header_bytes > bytes.size() ||
      header.body_bytes > bytes.size() - header.header_bytes) {
    throw Error("its device code is cut short");
  }
  const std::string_view body = bytes.substr(header.header_bytes, header.body_bytes);
  bytes.remove_prefix(header.header_bytes + header.body_bytes);
  return body;
}

}  // namespace

// Machine code also runs on later cards of the same major version.
bool DeviceImage::runs_on(int card_architecture) const {
  if (!is_machine_code) return false;
  if (is_architecture_specific) return architecture == card_architecture;
  return architecture / 10 == card_architecture / 10 && architecture <= card_architecture;
}

// CUDA 13 compresses with Zstandard, and earlier releases with LZ4.
std::string DeviceImage::contents() const {
  if (compressed_bytes == 0) return payload;
  if (compressed_bytes > payload.size() || plain_bytes > INT32_MAX)
    throw Error("its device code is cut short");
  std::string plain(plain_bytes, '\0');
  const size_t size = payload.starts_with("\x28\xb5\x2f\xfd")
                          ? ZSTD_decompress(plain.data(), plain.size(), payload.data(), compressed_bytes)
                          : static_cast<size_t>(LZ4_decompress_safe(payload.data(), plain.data(),
                                                                    static_cast<int>(compressed_bytes),
                                                                    static_cast<int>(plain.size())));
  if (size > plain.size()) throw Error("its device code is compressed in an unknown way");
  return plain;
}

std::string DeviceImage::name() const {
  return fmt::format("{}_{}{}", is_machine_code ? "sm" : "compute", architecture,
                     is_architecture_specific ? "a" : "");
}

std::vector<DeviceImage> parse_fatbin(std::string_view section) {
  std::vector<DeviceImage> images;
  while (true) {
    // The linker aligns containers with zeros.
    section.remove_prefix(std::min(section.find_first_not_of('\0'), section.size()));
    if (section.empty()) return images;
    FatbinContainerHeader container{};
    std::string_view rest = take_record(section, container);
    if (container.magic != fatbin_magic) throw Error("its device code is in an unknown format");
    while (!rest.empty()) {
      FatbinImageHeader image{};
      const std::string_view payload = take_record(rest, image);
      images.push_back({image.kind == machine_code_kind, static_cast<int>(image.architecture),
                        (image.flags & architecture_specific_flag) != 0, std::string(payload),
                        image.compressed_bytes, image.plain_bytes});
    }
  }
}

std::vector<DeviceImage> device_images_in(const fs::path& file) {
  if (read_head(file, 4) != "\177ELF") return {};
  const TemporaryDirectory folder;
  const fs::path section = folder / "section";
  const Exit exit =
      run_process({.arguments = {"objcopy", "-O", "binary", "--only-section=.nv_fatbin", file, section}});
  try {
    if (!exit.succeeded()) throw Error("{}", run_failure_cause(exit));
    return parse_fatbin(read_file(section));
  } catch (const Error& cause) {
    throw Error("cannot read {}: {}; remove it, so that it is built again", file.string(), cause.what());
  }
}

}  // namespace tunedb
