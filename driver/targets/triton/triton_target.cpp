#include "driver/targets/triton/triton_target.hpp"

#include <algorithm>
#include <utility>

#include "driver/processes/process_events.hpp"
#include "util/hash.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

// A config that the program has compiled.
struct TritonConfig : Artifact {
  explicit TritonConfig(size_t place) : number(place) {}
  size_t number;
};

// Has the program launch one config.
class ConfigSampler : public Sampler {
public:
  ConfigSampler(TritonProgram& program, size_t config, bool is_base, const OutputRules& rules,
                SamplerRequest request)
      : program_(program), config_(config), is_base_(is_base), rules_(rules), request_(std::move(request)) {}

  bool starts_a_process_for_each_turn() const override { return false; }
  void set_up(const State& /*state*/) override {}
  Turn take_turn(size_t samples, int /*core*/) override {
    return program_.take_turn(config_, is_base_, samples, request_.effort == Effort::paired, rules_,
                              request_.timeout);
  }

private:
  TritonProgram& program_;
  size_t config_;
  bool is_base_;
  const OutputRules& rules_;
  SamplerRequest request_;
};

Card card_of(const TritonProgram& program) {
  if (!program.card) return processor_card();
  const std::string number = std::to_string(*program.card);
  Card card = choose_cards(visible_cards(number), number).front().front();
  // All configs run in one process.
  card.admits_one_process = false;
  return card;
}

}  // namespace

// The program does one thing at a time, so it is both the compiler and the runner.
class TritonTarget::Kernel : public TargetBenchmark, Compiler, Runner {
public:
  explicit Kernel(TritonTarget& target) : TargetBenchmark("."), target_(target) {
    description = target.description_;
    cards = {target.card_};
  }
  ~Kernel() override { events_.stop_all(); }

  Compiler& compiler() override { return *this; }
  Runner& runner() override { return *this; }
  EventLoop& events() override { return events_; }

private:
  double base_build_time() override { return 0; }
  bool builds_side_by_side() override { return true; }
  bool can_batch() override { return true; }
  void cancel_all() override {}
  bool try_start(const BuildRequest& request, OnBuilt on_built) override {
    std::vector<size_t> numbers =
        mapped(request.variants, [&](const Variant& one) { return target_.config_of(one); });
    std::vector<BuildResult> results;
    for (const std::string& error : target_.program_.compile(numbers, target_.options_.jobs)) {
      const Runnable config{std::make_shared<TritonConfig>(numbers[results.size()])};
      results.push_back(
          {error.empty() ? BuildResult::Kind::built : BuildResult::Kind::failed, config, 0, 1, error});
    }
    events_.post([results, on_built = std::move(on_built)] { on_built(results); });
    return true;
  }

  bool is_disturbed_by_builds() const override { return true; }
  void require_same_sources() override {}
  std::unique_ptr<Sampler> start_sampler(const Runnable& program, const SamplerRequest& request) override {
    const size_t config =
        program.artifact ? static_cast<const TritonConfig&>(*program.artifact).number : *target_.base_;
    return std::make_unique<ConfigSampler>(target_.program_, config, !program.artifact, output_rules,
                                           request);
  }

  TritonTarget& target_;
  ProcessEvents events_;
};

TritonTarget::TritonTarget(TritonProgram& program, const MeasuringOptions& options,
                           const std::vector<Sweep>& stored)
    : program_(program), options_(options), card_(card_of(program)) {
  DeclaredBenchmark declared;
  declared.set_name(program.name);
  declared.set_variants(program.configs);
  Point key;
  for (const auto& [name, value] : program.axes) {
    declared.add_axis(name + "{ct}", std::vector{value});
    key.push_back(declared.axes.back().at(0));
  }
  description_ = declared.description();
  // The keys that other calls have tuned stay what they are.
  description_.subbenches.front().declared = false;
  description_.fingerprint = digest(program.source + program.version);
  Space& space = *description_.space;
  space.base_values.clear();
  for (const NamedValues& config : program.configs) {
    Variant& variant = variants_.emplace_back();
    for (size_t i = 0; i < config.size(); ++i)
      variant.push_back(space.parameters[i].code_of(config[i].second).value());
  }

  for (const Sweep& sweep : stored) {
    if (sweep.space && sweep.fingerprint == description_.fingerprint &&
        sweep.device.name == card_.device.name)
      space.python_literals = sweep.space->python_literals;
  }
  space.python_literals["source"] = program.source;
  space.python_literals["model"] = program.model;
  key_of_base_ = "base at " + identity(key);
  // With another grid or tolerance, other configs may be right, so the key is tuned again.
  const std::string checks = digest(fmt::format("{} {}", program.grid, options.tolerance.value_or(-1)));
  const std::string earlier = std::exchange(space.python_literals["checks at " + identity(key)], checks);
  has_outdated_results =
      space.python_literals.contains(key_of_base_) || (!earlier.empty() && earlier != checks);
  if (earlier != checks) space.python_literals.erase(key_of_base_);
  for (const size_t config : program.allowed) {
    const auto label = space.python_literals.find(key_of_base_);
    if (!base_ && label != space.python_literals.end() && label->second == space.label(variants_[config]))
      set_base(config);
  }
  if (!base_) space.python_literals.erase(key_of_base_);
}

size_t TritonTarget::config_of(const Variant& variant) const { return index_of(variants_, variant); }

void TritonTarget::set_base(size_t config) {
  base_ = config;
  Space& space = *description_.space;
  const std::string label = space.python_literals[key_of_base_] = space.label(variants_[config]);
  // Base has values to show only while it is the same config at every key.
  const auto is_other_base = [&](const auto& entry) {
    return entry.first.starts_with("base at ") && entry.second != label;
  };
  space.base_values.clear();
  if (std::ranges::any_of(space.python_literals, is_other_base)) return;
  for (const auto& [name, value] : program_.configs[config]) space.base_values.push_back(value);
}

std::unique_ptr<TargetBenchmark> TritonTarget::open(const std::string& /*benchmark*/) {
  return std::make_unique<Kernel>(*this);
}

}  // namespace tunedb
