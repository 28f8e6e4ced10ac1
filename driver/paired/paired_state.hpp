#pragma once

#include <array>

#include "analysis/paired_evidence.hpp"
#include "driver/engine/runner.hpp"

namespace tunedb {

// What is asked of two programs that are compared in turns.
struct PairedRules {
  VerdictRules verdict;
  // On the event loop's clock. Without one, each state is given up after `seconds_for_a_state`.
  double deadline = INFINITY;
  double seconds_for_a_state = 30;
  // Each state gets enough pairs of processes to be stored as so many repeats, decided or not.
  size_t repeats = 0;
  // How many such measurements the command makes. They share its chance of a false alarm.
  size_t parts_of_command = 1;
  std::optional<double> run_timeout;

  const std::string& objective() const { return verdict.objective.metric; }
};

// One of the two programs in one state, and what it has shown there.
struct ComparedProgram {
  Runner* runner = nullptr;  // Null if it did not build, or lacks the state.
  Runnable program;
  State state;
  Card card;
  std::string variant{base_label};

  std::string build_failure;
  std::optional<TurnFailure> failure;
  std::optional<std::string> skip_reason;
  bool is_suspect = false;         // As in a TurnProgram.
  std::optional<Turn> first_turn;  // It shows that the program works.
  std::vector<Turn> processes;     // For each pair, all that this side's process measured.

  // Stands for a variant from now on, which may not have built.
  void use(const std::string& label, const BuildResult& build);
  bool can_take_turns() const { return runner != nullptr && !failure && !skip_reason; }
  bool is_tried() const { return !can_take_turns() || first_turn; }
  // Its typical time, or its objective; unknown if it has none.
  double typical(const std::string& objective) const;
  // The samples of processes[first] to processes[last - 1] as one turn.
  Turn pooled(size_t first, size_t last) const;
};

// One state in which two programs are compared.
struct PairedState {
  std::string benchmark;
  std::string subbench;
  Point point;
  ComparedProgram ref;
  ComparedProgram cmp;
  bool is_maximized = false;  // Whether the user or the benchmark's description says that higher is better.
  bool is_direction_stated = false;  // Whether the user has said it, which overrules the program.

  std::optional<bool> has_same_code;  // As in a Comparison.

  std::optional<PairedEvidence> evidence;
  std::vector<double> time_changes;  // For each pair, the logarithm of CMP's time over REF's.
  double seconds_spent = 0;
  double timeout = INFINITY;  // The limit for a turn, which the first turns set.
  bool is_process_per_turn = false;

  bool has_begun() const { return ref.is_tried() && cmp.is_tried(); }
  // Whether both sides work, and report the objective.
  bool can_be_judged(const std::string& objective) const;
  Verdict verdict(const std::string& objective) const;
};

// A turn's typical time, or its value of another metric; unknown if it has none.
double objective_in(const Turn& turn, const std::string& objective);

}  // namespace tunedb
