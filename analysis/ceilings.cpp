#include "analysis/ceilings.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr double turing_l1_bytes_in_cycle = 64;

// A GPU whose ceilings are built in.
struct KnownGpu {
  std::string name;
  Ceilings ceilings;
};

// What is left out is derived, by `derive_the_rest`.
const std::vector<KnownGpu>& known_gpus() {
  static const std::vector<KnownGpu> gpus = [] {
    const auto specified = [](double value) { return Figure{value, "the card's nominal figure"}; };
    const auto published = [](double value) { return Figure{value, "Ding and Williams (2019)"}; };
    const auto reported = [](double value) {
      return Figure{value, "a reported figure; sources disagree", true};
    };
    const auto a100 = [&](const char* name, double dram) {
      return Ceilings{.gpu = name,
                      .sms = specified(108),
                      .ghz = specified(1.41),
                      .l2 = reported(5019),
                      .dram = specified(dram)};
    };
    const auto hopper_sxm = [&](const char* name, double dram) {
      return Ceilings{.gpu = name,
                      .sms = specified(132),
                      .ghz = {1.98, "the H100 SXM's highest boost clock", true},
                      .l2 = {9914, "RRZE-HPC's gpu-benches on an H200", true},
                      .dram = specified(dram)};
    };
    const auto without_l2 = [&](const char* name, double sms, double ghz, double dram) {
      return Ceilings{.gpu = name, .sms = specified(sms), .ghz = specified(ghz), .dram = specified(dram)};
    };
    Ceilings t4 = without_l2("T4", 40, 1.59, 320);
    t4.l1_bytes_in_cycle = turing_l1_bytes_in_cycle;
    return std::vector<KnownGpu>{{"v100",
                                  {.gpu = "V100",
                                   .sms = published(80),
                                   .ghz = published(1.53),
                                   .integer = {80 * 4 * 1.38 / 2, "half of 80 SMs x 4 x 1.38 GHz"},
                                   .load_store = {80 * 4 * 1.38 / 4, "a quarter of 80 SMs x 4 x 1.38 GHz"},
                                   .l1 = published(14000),
                                   .l2 = published(2996.8),
                                   .dram = published(828)}},
                                 {"t4", t4},
                                 {"a100", a100("A100 40GB", 1555)},
                                 {"a100-80gb", a100("A100 80GB SXM", 2039)},
                                 {"a100-80gb-pcie", a100("A100 80GB PCIe", 1935)},
                                 {"a40", without_l2("A40", 84, 1.74, 696)},
                                 {"rtx-3090", without_l2("RTX 3090", 82, 1.695, 936)},
                                 {"rtx-3090-ti", without_l2("RTX 3090 Ti", 84, 1.86, 1008)},
                                 {"l4", without_l2("L4", 58, 2.04, 300)},
                                 {"l40", without_l2("L40", 142, 2.49, 864)},
                                 {"l40s", without_l2("L40S", 142, 2.52, 864)},
                                 {"rtx-4090", without_l2("RTX 4090", 128, 2.52, 1008)},
                                 {"h100-pcie",
                                  {.gpu = "H100 PCIe",
                                   .sms = specified(114),
                                   .ghz = specified(1.755),
                                   .l2 = reported(6900),
                                   .dram = specified(2039)}},
                                 {"h100-sxm", hopper_sxm("H100 SXM", 3352)},
                                 {"h200", hopper_sxm("H200", 4800)}};
  }();
  return gpus;
}

// From a name as a driver or a person writes it. Cards that only resemble a known one are not taken for it.
const Ceilings* gpu_called(std::string_view device) {
  std::string text = lowercase(device);
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  const auto has = [words = split(text, ' ')](std::string_view start, bool is_whole = true) {
    return std::ranges::any_of(
        words, [&](std::string_view word) { return is_whole ? word == start : word.starts_with(start); });
  };
  std::string name;
  for (const char* model : {"v100", "t4", "a40", "l4", "l40", "l40s"}) {
    if (has(model)) name = model;
  }
  if (has("3090") || has("rtx3090")) name = has("ti") ? "rtx-3090-ti" : "rtx-3090";
  if ((has("4090") || has("rtx4090")) && !has("d") && !has("laptop")) name = "rtx-4090";
  if (has("a100")) name = !has("80gb") ? "a100" : has("pcie") ? "a100-80gb-pcie" : "a100-80gb";
  if (has("h100") && has("pcie")) name = "h100-pcie";
  if (has("h100") && (has("sxm", false) || has("hbm3"))) name = "h100-sxm";
  if (has("h200")) name = "h200";
  const auto found = std::ranges::find(known_gpus(), name, &KnownGpu::name);
  return found == known_gpus().end() || has("nvl") || has("mig") ? nullptr : &found->ceilings;
}

Ceilings ceilings_of_device(const KernelCounters& kernel) {
  if (const Ceilings* const named = gpu_called(kernel.device)) return *named;
  // The one capability that a single data-centre model has.
  if (kernel.device == "CC 7.0") {
    Ceilings assumed = *gpu_called("v100");
    assumed.gpu += " (assumed from CC 7.0)";
    return assumed;
  }
  const char* const source = "the device's attributes";
  Ceilings gpu{.gpu = kernel.device,
               .sms = {kernel[Counter::sms], source},
               .ghz = {kernel[Counter::sm_hertz] / 1e9, source},
               .dram = {2 * kernel[Counter::memory_hertz] * kernel[Counter::bus_bits] / 8e9, source}};
  if (!known(gpu.ghz.value)) gpu.ghz = {kernel.running_ghz(), "the clock that the first kernel ran at"};
  if (kernel.device == "CC 7.5" ||
      (kernel[Counter::capability_major] == 7 && kernel[Counter::capability_minor] == 5))
    gpu.l1_bytes_in_cycle = turing_l1_bytes_in_cycle;
  return gpu;
}

void derive_the_rest(Ceilings& gpu) {
  const auto derive = [](Figure& figure, Figure derived) {
    if (!(figure.value > 0)) figure = derived.value > 0 ? std::move(derived) : Figure{};
  };
  for (const FigureName& name : figure_names()) derive(gpu.*name.figure, {});
  const double cycles = gpu.sms.value * gpu.ghz.value;
  derive(gpu.issue, {4 * cycles, "SMs x 4 schedulers x clock", gpu.ghz.is_estimate});
  derive(gpu.integer, {gpu.issue.value / 2, "half of the issue ceiling, as on V100", true});
  derive(gpu.load_store, {gpu.issue.value / 4, "a quarter of the issue ceiling, as on V100", true});
  derive(gpu.l1, {gpu.l1_bytes_in_cycle * cycles,
                  fmt::format("SMs x {:.0f} bytes x clock", gpu.l1_bytes_in_cycle), true});
  derive(gpu.shared,
         {gpu.l1.value, "L1's, in transactions of 128 bytes", gpu.l1.is_estimate, gpu.l1.is_given});
}

}  // namespace

const std::vector<FigureName>& figure_names() {
  static const std::vector<FigureName> names = {{"sms", "SMs", "", &Ceilings::sms},
                                                {"ghz", "Clock", "GHz", &Ceilings::ghz},
                                                {"issue", "Issue", "GIPS", &Ceilings::issue},
                                                {"integer", "Integer", "GIPS", &Ceilings::integer},
                                                {"load-store", "Load/store", "GIPS", &Ceilings::load_store},
                                                {"l1", "L1", "GB/s", &Ceilings::l1},
                                                {"l2", "L2", "GB/s", &Ceilings::l2},
                                                {"dram", "DRAM", "GB/s", &Ceilings::dram},
                                                {"shared", "Shared", "GB/s", &Ceilings::shared}};
  return names;
}

std::vector<std::string> gpu_names() { return mapped(known_gpus(), &KnownGpu::name); }

CeilingChoice::CeilingChoice(const std::string& gpu, const std::vector<std::string>& overrides)
    : chosen_(gpu_called(lowercase(gpu) == "h100" ? "h100-sxm" : gpu)) {
  if (!gpu.empty() && chosen_ == nullptr) {
    throw UsageError("--gpu cannot be '{}'; choose one of {}, or give its figures with --ceiling",
                     one_line(gpu), join(gpu_names(), ", "));
  }
  std::vector<std::string> keys;
  for (const FigureName& name : figure_names()) keys.emplace_back(name.key);
  for (const std::string& text : overrides) {
    const auto parts = split(text, '=');
    const std::string key = lowercase(trim(parts.front()));
    const double value = parse_real(trim(parts.back())).value_or(0);
    if (parts.size() != 2 || !contains(keys, key) || value < 1e-3 || value > 1e9) {
      throw UsageError(
          "--ceiling cannot be '{}'; give one of {} and a number from 0.001 to 1e9, as in l2=5500",
          one_line(text), join(keys, ", "));
    }
    overrides_[key] = value;
  }
}

Ceilings CeilingChoice::for_kernel(const KernelCounters& kernel) const {
  Ceilings gpu = chosen_ != nullptr ? *chosen_ : ceilings_of_device(kernel);
  for (const FigureName& name : figure_names()) {
    if (const auto given = overrides_.find(name.key); given != overrides_.end())
      gpu.*name.figure = {given->second, "--ceiling", false, true};
  }
  derive_the_rest(gpu);
  return gpu;
}

}  // namespace tunedb
