#include "driver/targets/cmake/device_code.hpp"

#include <elf.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <set>

#include "driver/processes/diagnosis.hpp"
#include "driver/targets/cmake/build_directory.hpp"
#include "util/error.hpp"
#include "util/hash.hpp"
#include "util/process.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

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

std::string_view part_of(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw Error("its machine code is cut short");
  return bytes.substr(offset, size);
}

template <class Record>
Record record_at(std::string_view bytes, uint64_t offset) {
  Record record{};
  part_of(bytes, offset, sizeof record).copy(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

// An ELF file of machine code, in which each function has sections that are named after it.
class Cubin {
public:
  explicit Cubin(std::string_view bytes) : bytes_(bytes) {
    const auto header = record_at<Elf64_Ehdr>(bytes, 0);
    const auto section = [&](size_t index) {
      return record_at<Elf64_Shdr>(bytes, header.e_shoff + index * header.e_shentsize);
    };
    const std::string_view names = contents_of(section(header.e_shstrndx));
    for (size_t i = 0; i < header.e_shnum; ++i) sections_[name_at(names, section(i).sh_name)] = section(i);
  }

  void add_digests(std::map<std::string, std::string>& digests) const {
    constexpr std::string_view text = ".text.";
    for (const auto& [section, header] : sections_) {
      if (!section.starts_with(text)) continue;
      const std::string name = section.substr(text.size());
      std::string all = fmt::format(
          "{} ", sections_.contains(".nv.shared." + name) ? sections_.at(".nv.shared." + name).sh_size : 0);
      // Banks 0 and 2 are the kernel's own, and bank 3 holds the file's __constant__ variables.
      for (const std::string& part :
           {section, ".nv.constant0." + name, ".nv.constant2." + name, std::string(".nv.constant3")})
        all += digest(contents_of(part));
      all +=
          attributes_in(contents_of(".nv.info." + name), "") + attributes_in(contents_of(".nv.info"), name);
      all += relocations_in(contents_of(".rela.text." + name), sizeof(Elf64_Rela), name);
      all += relocations_in(contents_of(".rel.text." + name), sizeof(Elf64_Rel), name);
      digests[name] = digest(all);
    }
  }

private:
  static std::string name_at(std::string_view names, size_t offset) {
    const std::string_view rest = part_of(names, offset, names.size() - offset);
    return std::string(rest.substr(0, rest.find('\0')));
  }
  std::string_view contents_of(const Elf64_Shdr& header) const {
    return part_of(bytes_, header.sh_offset, header.sh_size);
  }
  std::string_view contents_of(const std::string& name) const {
    return sections_.contains(name) ? contents_of(sections_.at(name)) : "";
  }
  std::string symbol_name(uint64_t index) const {
    const std::string_view symbols = contents_of(".symtab");
    if (index >= symbols.size() / sizeof(Elf64_Sym)) return "";
    return name_at(contents_of(".strtab"), record_at<Elf64_Sym>(symbols, index * sizeof(Elf64_Sym)).st_name);
  }

  // Attributes such as the count of registers. In the file's own list, each begins with its function's
  // symbol. The numbers of symbols depend on the other kernels, so they are left out.
  std::string attributes_in(std::string_view list, const std::string& only_of) const {
    constexpr char has_body = 4;
    constexpr char parameter_bank = 0x0a;
    constexpr char external_symbols = 0x0f;
    std::string kept;
    for (size_t at = 0, size = 0; at < list.size(); at += 4 + size) {
      const std::string_view head = part_of(list, at, 4);
      size = head[0] == has_body ? record_at<uint16_t>(head, 2) : 0;
      std::string_view body = part_of(list, at + 4, size);
      if (!only_of.empty() && (size < 4 || symbol_name(record_at<uint32_t>(body, 0)) != only_of)) continue;
      if (size >= 4 && (!only_of.empty() || head[1] == parameter_bank)) body.remove_prefix(4);
      kept.append(head).append(head[1] == external_symbols ? "" : body);
    }
    return kept;
  }

  std::string relocations_in(std::string_view list, size_t record_bytes,
                             const std::string& kernel_name) const {
    std::string kept;
    for (size_t at = 0; at < list.size(); at += record_bytes) {
      const auto relocation = record_at<Elf64_Rel>(list, at);
      const std::string target = symbol_name(ELF64_R_SYM(relocation.r_info));
      kept += fmt::format("{} {} {}", relocation.r_offset, ELF64_R_TYPE(relocation.r_info),
                          target.find(kernel_name) == std::string::npos ? target : "");
      kept += part_of(list, at + sizeof relocation, record_bytes - sizeof relocation);
    }
    return kept;
  }

  std::string_view bytes_;
  std::map<std::string, Elf64_Shdr> sections_;
};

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

KernelDigests kernel_digests_in(const fs::path& file) {
  KernelDigests digests;
  for (const DeviceImage& image : device_images_in(file)) {
    if (image.is_machine_code) Cubin(image.contents()).add_digests(digests[image.name()]);
  }
  return digests;
}

void require_machine_code(const fs::path& executable, const fs::path& object_folder,
                          const std::vector<Card>& cards) {
  if (cards.empty()) return;
  // The objects come first, since a static library such as cuRAND has code for every architecture.
  std::vector<DeviceImage> images;
  for (const fs::path& object : files_under(object_folder, ".o")) append(images, device_images_in(object));
  if (images.empty()) images = device_images_in(executable);
  if (images.empty()) return;

  const auto lacks_code = [&](const Card& card) {
    return std::ranges::none_of(
        images, [&](const DeviceImage& image) { return image.runs_on(card.device.architecture); });
  };
  const auto lacking = std::ranges::find_if(cards, lacks_code);
  if (lacking == cards.end()) return;
  std::set<std::string> present;
  for (const DeviceImage& image : images) present.insert(image.name());
  std::set<std::string> needed;
  for (const Card& card : cards) needed.insert(std::to_string(card.device.architecture));
  throw MachineError(
      "{} has no machine code for {} (sm_{}), only {}; configure with -DCMAKE_CUDA_ARCHITECTURES={}",
      executable.filename().string(), lacking->device.name, lacking->device.architecture,
      join({present.begin(), present.end()}, ", "), shell_quote(join({needed.begin(), needed.end()}, ";")));
}

}  // namespace tunedb
