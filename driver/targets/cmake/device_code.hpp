#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/engine/cards.hpp"
#include "driver/engine/target.hpp"
#include "util/files.hpp"

// The device code that nvcc embeds in objects and executables, in their section .nv_fatbin.
namespace tunedb {

// The kernels of one source file, compiled for one architecture.
struct DeviceImage {
  bool is_machine_code = false;  // Otherwise it is PTX or LTO's form, which the driver must yet compile.
  int architecture = 0;          // It is 90 for sm_90.
  bool is_architecture_specific = false;  // As sm_90a is, which no later card can run.
  std::string payload;                    // As it is stored, which may be compressed.
  size_t compressed_bytes = 0;            // These two are 0 unless it is.
  size_t plain_bytes = 0;

  // The payload without its compression. Throws Error.
  std::string contents() const;
  // Whether a card of this architecture runs it as it is.
  bool runs_on(int card_architecture) const;
  // "sm_90a" or "compute_80".
  std::string name() const;
};

// Throws Error if the section is damaged.
std::vector<DeviceImage> parse_fatbin(std::string_view section);
// There are none in a file without that section. Throws Error.
std::vector<DeviceImage> device_images_in(const fs::path& file);

// Digests of the instructions, constants, attributes and relocations of each kernel in a file. They do not
// depend on the kernel's name, nor on its neighbours. Throws Error.
KernelDigests kernel_digests_in(const fs::path& file);

// Throws MachineError if a CUDA executable has no machine code for one of these cards. The driver would
// compile its PTX instead, with another architecture's tuning, and the times would be those of code that
// nobody ships. `object_folder` holds the objects of its sources.
void require_machine_code(const fs::path& executable, const fs::path& object_folder,
                          const std::vector<Card>& cards);

}  // namespace tunedb
