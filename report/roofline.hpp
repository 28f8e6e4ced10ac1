#pragma once

#include "analysis/roofline.hpp"
#include "db/stored_profiles.hpp"
#include "report/chart/chart.hpp"
#include "report/query.hpp"

namespace tunedb {

// A kernel's counters, with its place in the roofline.
struct PlacedKernel {
  KernelCounters counters;
  std::string variant;  // empty, as is the report, unless it is from a profile
  std::string report;
  std::string label;  // short, and its own within the group
  Roofline roofline;
  Bound bound;
};

// The kernels that share a table and its charts: those of one GPU, and of one state if they are from
// profiles.
struct RooflineGroup {
  std::string title;
  std::string benchmark;
  std::string subbench;
  Point state;
  std::string revision;
  Ceilings ceilings;
  std::vector<PlacedKernel> kernels;
};

// Which kernels a roofline shows, and under which ceilings.
struct RooflineOptions {
  CeilingChoice ceilings;
  Regex kernels{""};
  bool lower_ceilings = false;
};

// Collects kernels from files and from stored profiles, and places each.
class Rooflines {
public:
  explicit Rooflines(const RooflineOptions& options) : options_(options) {}

  void add(std::vector<KernelCounters> kernels);
  // Of a variant's profiles in one state, only the latest is kept.
  void add(const Sweep& sweep, const Profile& profile);
  // With `variants`, only those and base.
  void add_stored(const fs::path& database, const Selection& selection, const Origin& origin,
                  const std::vector<std::string>& variants);

  std::vector<RooflineGroup> groups() const;

private:
  struct ProfiledState {
    RooflineGroup heading;
    std::string device;
    std::vector<Profile> profiles;
  };

  const RooflineOptions& options_;
  std::vector<KernelCounters> kernels_;
  std::vector<ProfiledState> states_;
};

void write_rooflines(const std::vector<RooflineGroup>& groups, const RooflineOptions& options, Output& out);

// The global-memory and the shared-memory chart of each group, in pages if it has many kernels.
chart::Charts roofline_charts(const std::vector<RooflineGroup>& groups, const RooflineOptions& options);

}  // namespace tunedb
