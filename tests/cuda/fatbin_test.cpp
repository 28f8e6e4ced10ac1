// Reading the device code that nvcc really wrote.
#include "driver/targets/cmake/device_code.hpp"

#include <algorithm>

#include "support/program.hpp"
#include "util/error.hpp"

namespace tunedb::test {

TEST_CASE("only machine code of a card's major version, and not of a later card, runs on it") {
  const TemporaryDirectory folder;
  write_file(folder / "k.cu", "__global__ void k(int* p) { *p = 1; }\n");
  output_of({"nvcc", "-c", "k.cu", "-gencode=arch=compute_75,code=compute_75",
             "-gencode=arch=compute_86,code=sm_86", "-gencode=arch=compute_100a,code=sm_100a"},
            folder.path());
  const std::vector<DeviceImage> images = device_images_in(folder / "k.o");
  Words names(images.size());
  std::ranges::transform(images, names.begin(), &DeviceImage::name);
  std::ranges::sort(names);
  CHECK(names == Words{"compute_75", "sm_100a", "sm_86"});

  const auto require_for = [&](int architecture) {
    require_machine_code(program(), folder.path(), {{.device = {.architecture = architecture}}});
  };
  for (const int architecture : {86, 89, 100}) CHECK_NOTHROW(require_for(architecture));
  for (const int architecture : {75, 80, 90, 103}) CHECK_THROWS_AS(require_for(architecture), Error);
  CHECK(device_images_in("/bin/sh").empty());
  CHECK(device_images_in(folder / "k.cu").empty());

  output_of({"objcopy", "-O", "binary", "--only-section=.nv_fatbin", "k.o", "section"}, folder.path());
  const std::string section = read_file(folder / "section");
  CHECK(parse_fatbin(section + std::string(8, '\0') + section).size() == 6);
  for (const size_t size : {size_t{5}, size_t{40}, section.size() - 1})
    CHECK_THROWS_AS(parse_fatbin(section.substr(0, size)), Error);
  CHECK_THROWS_AS(parse_fatbin('x' + section.substr(1)), Error);
}

}  // namespace tunedb::test
