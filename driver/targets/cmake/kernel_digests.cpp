#include "driver/targets/cmake/kernel_digests.hpp"

#include <elf.h>

#include <cstring>

#include "driver/targets/cmake/fatbin.hpp"
#include "util/hash.hpp"

namespace tunedb {
namespace {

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

  std::string relocations_in(std::string_view list, size_t record_bytes, const std::string& own_name) const {
    std::string kept;
    for (size_t at = 0; at < list.size(); at += record_bytes) {
      const auto relocation = record_at<Elf64_Rel>(list, at);
      const std::string target = symbol_name(ELF64_R_SYM(relocation.r_info));
      kept += fmt::format("{} {} {}", relocation.r_offset, ELF64_R_TYPE(relocation.r_info),
                          target.find(own_name) == std::string::npos ? target : "");
      kept += part_of(list, at + sizeof relocation, record_bytes - sizeof relocation);
    }
    return kept;
  }

  std::string_view bytes_;
  std::map<std::string, Elf64_Shdr> sections_;
};

}  // namespace

KernelDigests kernel_digests_in(const fs::path& file) {
  KernelDigests digests;
  for (const DeviceImage& image : device_images_in(file)) {
    if (image.is_machine_code) Cubin(image.contents()).add_digests(digests[image.name()]);
  }
  return digests;
}

}  // namespace tunedb
