#include "model/counters.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "model/samples.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr double sectors_in_byte = 1.0 / 32;

// Of one counter's names, the earlier is preferred. The first is nvprof's, and the first with "__" is the one
// that Nsight Compute is asked for.
constexpr auto known_metrics = [] {
  using enum Counter;
  return std::to_array<Metric>({
      {"gpu__time_duration.sum", time},
      {"gpu__time_duration.avg", time},
      {"gpu__time_duration", time},
      {"duration", time},
      {"gpu__time_active.avg", time},
      {"thread_inst_executed", thread_instructions},
      {"smsp__thread_inst_executed.sum", thread_instructions},
      {"sm__sass_thread_inst_executed.sum", thread_instructions},
      {"inst_executed", warp_instructions},
      {"smsp__inst_executed.sum", warp_instructions},
      {"sm__inst_executed.sum", warp_instructions},
      {"smsp__inst_executed_sum", warp_instructions},
      {"executed instructions", warp_instructions},
      {"gld_transactions", global_load_transactions},
      {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", global_load_transactions},
      {"gst_transactions", global_store_transactions},
      {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", global_store_transactions},
      {"local_load_transactions", local_load_transactions},
      {"l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", local_load_transactions},
      {"local_store_transactions", local_store_transactions},
      {"l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", local_store_transactions},
      {"shared_load_transactions", shared_load_transactions},
      {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", shared_load_transactions},
      {"shared_store_transactions", shared_store_transactions},
      {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", shared_store_transactions},
      {"l2_read_transactions", l2_read_transactions},
      {"l2_write_transactions", l2_write_transactions},
      {"lts__t_sectors_op_read.sum", l2_read_sectors},
      {"lts__t_sectors_op_write.sum", l2_write_sectors},
      {"lts__t_sectors_op_atom.sum", l2_atomic_sectors},
      {"lts__t_sectors_op_red.sum", l2_reduction_sectors},
      {"lts__t_sectors.sum", l2_sectors},
      {"lts__t_bytes.sum", l2_sectors, sectors_in_byte},
      {"dram_read_transactions", dram_read_transactions},
      {"dram__sectors_read.sum", dram_read_transactions},
      {"dram__sectors_op_read.sum", dram_read_transactions},
      {"dram__read_sectors", dram_read_transactions},
      {"dram__bytes_read.sum", dram_read_transactions, sectors_in_byte},
      {"dram__bytes_op_read.sum", dram_read_transactions, sectors_in_byte},
      {"dram_write_transactions", dram_write_transactions},
      {"dram__sectors_write.sum", dram_write_transactions},
      {"dram__sectors_op_write.sum", dram_write_transactions},
      {"dram__write_sectors", dram_write_transactions},
      {"dram__bytes_write.sum", dram_write_transactions, sectors_in_byte},
      {"dram__bytes_op_write.sum", dram_write_transactions, sectors_in_byte},
      {"dram__sectors.sum", dram_transactions},
      {"dram__bytes.sum", dram_transactions, sectors_in_byte},
      {"inst_executed_global_loads", global_loads},
      {"smsp__inst_executed_op_global_ld.sum", global_loads},
      {"smsp__sass_inst_executed_op_global_ld.sum", global_loads},
      {"sm__sass_inst_executed_op_global_ld.sum", global_loads},
      {"sass__inst_executed_global_loads", global_loads},
      {"inst_executed_global_stores", global_stores},
      {"smsp__inst_executed_op_global_st.sum", global_stores},
      {"smsp__sass_inst_executed_op_global_st.sum", global_stores},
      {"sm__sass_inst_executed_op_global_st.sum", global_stores},
      {"sass__inst_executed_global_stores", global_stores},
      {"inst_executed_shared_loads", shared_loads},
      {"smsp__inst_executed_op_shared_ld.sum", shared_loads},
      {"smsp__sass_inst_executed_op_shared_ld.sum", shared_loads},
      {"sm__sass_inst_executed_op_shared_ld.sum", shared_loads},
      {"smsp__inst_executed_op_shared_ld_pred_on_any.sum", shared_loads},
      {"sass__inst_executed_shared_loads", shared_loads},
      {"inst_executed_shared_stores", shared_stores},
      {"smsp__inst_executed_op_shared_st.sum", shared_stores},
      {"smsp__sass_inst_executed_op_shared_st.sum", shared_stores},
      {"sm__sass_inst_executed_op_shared_st.sum", shared_stores},
      {"smsp__inst_executed_op_shared_st_pred_on_any.sum", shared_stores},
      {"sass__inst_executed_shared_stores", shared_stores},
      {"warp_execution_efficiency", threads_per_instruction, 0.32},
      {"smsp__thread_inst_executed_per_inst_executed.ratio", threads_per_instruction},
      {"smsp__thread_inst_executed_per_inst_executed", threads_per_instruction},
      {"avg. active threads per warp", threads_per_instruction},
      {"gpc__cycles_elapsed.avg.per_second", running_hertz},
      {"sm__cycles_elapsed.avg.per_second", running_hertz},
      {"sm frequency", running_hertz},
      {"gpc__cycles_elapsed.max", elapsed_cycles},
      {"gpc__cycles_elapsed.avg", elapsed_cycles},
      {"sm__cycles_elapsed.avg", elapsed_cycles},
      {"sm__cycles_elapsed.max", elapsed_cycles},
      {"elapsed cycles", elapsed_cycles},
      {"device__attribute_compute_capability_major", capability_major},
      {"device__attribute_compute_capability_minor", capability_minor},
      {"device__attribute_multiprocessor_count", sms},
      {"# sms", sms},
      {"device__attribute_clock_rate", sm_hertz, 1e3},
      {"device__attribute_memory_clock_rate", memory_hertz, 1e3},
      {"device__attribute_global_memory_bus_width", bus_bits},
  });
}();

std::string nsight_name(Counter counter) {
  if (counter == Counter::l2_read_transactions) counter = Counter::l2_read_sectors;
  if (counter == Counter::l2_write_transactions) counter = Counter::l2_write_sectors;
  return std::string(std::ranges::find_if(known_metrics, [&](const Metric& metric) {
                       return metric.counter == counter && contains(metric.name, "__");
                     })->name);
}

std::string demangled(std::string_view signature) {
  std::string text(signature);
  if (!text.starts_with("_Z")) return text;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : text;
}

// Going back from the end, the place after the last `mark` that no brackets enclose; 0 if there is none.
size_t after_last_outer(std::string_view text, char mark) {
  int depth = 0;
  for (size_t at = text.size(); at > 0; --at) {
    const char c = text[at - 1];
    depth += (c == ')' || c == '>' ? 1 : 0) - (c == '(' || c == '<' ? 1 : 0);
    if (depth == 0 && c == mark) return at;
  }
  return 0;
}

}  // namespace

const Metric* metric_named(std::string_view name) {
  const std::string lower = lowercase(name);
  for (const std::string& spelling : {lower, lower + ".sum"}) {
    const auto* const found = std::ranges::find(known_metrics, std::string_view(spelling), &Metric::name);
    if (found != known_metrics.end()) return found;
  }
  return nullptr;
}

std::string names_of(Counter counter) {
  const std::string first(std::ranges::find(known_metrics, counter, &Metric::counter)->name);
  return contains(first, "__") ? first : first + " (" + nsight_name(counter) + ')';
}

std::vector<std::string> nsight_metrics() {
  std::vector<std::string> names;
  for (const Metric& metric : known_metrics) {
    const bool is_part_of_dram = metric.counter == Counter::dram_read_transactions ||
                                 metric.counter == Counter::dram_write_transactions;
    if (metric.counter >= Counter::l2_sectors || is_part_of_dram) continue;
    const std::string name = nsight_name(metric.counter);
    if (!contains(names, name)) names.push_back(name);
  }
  return names;
}

double KernelCounters::operator[](Counter counter) const {
  for (const Metric& metric : known_metrics) {
    if (metric.counter != counter) continue;
    if (const auto found = metrics.find(metric.name); found != metrics.end())
      return found->second * metric.factor;
  }
  return unknown;
}

double KernelCounters::running_ghz() const {
  // Without its unit, a clock is out of range.
  const double ghz = (*this)[Counter::running_hertz] / 1e9;
  return ghz > 0.1 && ghz < 10 ? ghz : unknown;
}

double KernelCounters::time() const {
  const double stated = (*this)[Counter::time];
  return known(stated) ? stated : (*this)[Counter::elapsed_cycles] / (running_ghz() * 1e9);
}

KernelName::KernelName(std::string_view signature) : name(demangled(signature)) {
  if (const size_t open = name.ends_with(')') ? after_last_outer(name, '(') : 0; open > 1) {
    parameters = name.substr(open - 1);
    name = trim(name.substr(0, open - 1));
    name.erase(0, after_last_outer(name, ' '));
  }
  function = name.substr(after_last_outer(name, ':'));
  if (const size_t open = function.find('<'); open > 0 && open != std::string::npos) function.erase(open);
}

std::string KernelName::spelled_plainly() const {
  std::string text = replace_all(name, " ", "");
  for (const char* cast : {"(int)", "int=", "(unsignedint)", "(bool)", "bool="})
    text = replace_all(text, cast, "");
  return replace_all(replace_all(text, "true", "1"), "false", "0");
}

}  // namespace tunedb
