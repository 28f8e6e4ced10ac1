#include "util/machine.hpp"

#include <sys/vfs.h>

#include <array>
#include <cmath>
#include <fstream>
#include <string>

#include "util/ranges.hpp"

namespace tunedb {
namespace {

// The number after `key` in a file of words, or its first word if there is no key; NaN if there is none.
double number_in_file(const fs::path& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  double number = 0;
  return file >> number ? number : NAN;
}

}  // namespace

double available_memory() {
  double bytes = std::fmin(INFINITY, 1024 * number_in_file("/proc/meminfo", "MemAvailable:"));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_version_1 = line.find(":memory:") != std::string::npos;
    if (!is_version_1 && !line.starts_with("0::")) continue;
    const fs::path root = is_version_1 ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
    for (fs::path group = fs::path(line.substr(line.rfind(':') + 1)).relative_path();;
         group = group.parent_path()) {
      const double limit =
          number_in_file(root / group / (is_version_1 ? "memory.limit_in_bytes" : "memory.max"));
      bytes = std::fmin(
          bytes, limit - number_in_file(root / group / "memory.stat", is_version_1 ? "total_rss" : "anon"));
      if (group.empty()) break;
    }
  }
  return bytes;
}

bool is_network_file_system(uint32_t type) {
  constexpr auto types = std::to_array<uint32_t>({
      0x6969,      // NFS
      0x517b,      // SMB
      0xff534d42,  // CIFS
      0xfe534d42,  // SMB2
      0x0bd00bd0,  // Lustre
      0x47504653,  // GPFS
      0x19830326,  // BeeGFS
      0x00c36400,  // Ceph
      0xaad7aaea,  // PanFS
      0x18031977,  // Weka
      0x65735546,  // FUSE, and with it virtiofs
      0x5346414f,  // OpenAFS
      0x6b414653,  // kAFS
      0x73757245,  // Coda
      0x01161970,  // GFS2
      0x7461636f,  // OCFS2
      0x20030528,  // OrangeFS
      0x01021997,  // 9p, as for the host's folders in WSL 2 and QEMU
      0x786f4256,  // VirtualBox's shared folders
  });
  return contains(types, type);
}

bool is_on_network(const fs::path& path) {
  struct statfs status{};
  return environment("TUNEDB_SHARED_DISK") == "1" ||
         (statfs(path.c_str(), &status) == 0 && is_network_file_system(static_cast<uint32_t>(status.f_type)));
}

}  // namespace tunedb
