#include "driver/targets/cmake/machine_code.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "driver/targets/cmake/build_directory.hpp"
#include "driver/targets/cmake/fatbin.hpp"
#include "util/error.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {

void require_machine_code(const fs::path& executable, const fs::path& object_folder,
                          const std::vector<Card>& cards) {
  if (cards.empty()) return;
  // The objects come first, since a static library such as cuRAND has code for every architecture.
  std::vector<DeviceImage> images;
  for (const fs::path& object : files_under(object_folder, ".o"))
    std::ranges::move(device_images_in(object), std::back_inserter(images));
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
