#include "driver/targets/command/manifest.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <functional>

#include "driver/targets/command/shell_line.hpp"
#include "util/error.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t most_manifest_bytes = size_t{4} << 20;
// Linux takes no longer argument, and the values and a protocol's flags need room too.
constexpr size_t most_command_bytes = size_t{64} << 10;

using KeyNames = std::vector<std::string>;
// The keys of a table with their values, in the order in which they were written.
using Entries = std::vector<std::pair<std::string, const toml::node*>>;

// An Error that already names its line.
class ManifestError : public Error {
public:
  using Error::Error;
};

// Turns the tables of a manifest into benchmarks, and refuses each mistake with its line.
class ManifestParser {
public:
  explicit ManifestParser(const fs::path& file) : file_(file) {}

  std::vector<CommandBenchmark> benchmarks(const toml::table& root) const {
    check_keys(root, {"benchmark"}, "at the top; put a line [[benchmark]] before a benchmark's keys");
    const toml::node* const listed = root.get("benchmark");
    if (listed == nullptr) refuse(root, "there is no benchmark; begin one with the line [[benchmark]]");
    if (!listed->is_array_of_tables())
      refuse(*listed, "begin each benchmark with [[benchmark]], in two brackets");
    std::vector<CommandBenchmark> all;
    std::set<std::string> names;
    for (const toml::node& node : *listed->as_array()) {
      all.push_back(benchmark(*node.as_table()));
      if (!names.insert(all.back().name).second)
        refuse(*node.as_table()->get("name"), "two benchmarks are named " + all.back().name + "; rename one");
    }
    return all;
  }

private:
  std::string place_of(const toml::node& node) const {
    return fmt::format("{}:{}", file_.string(), node.source().begin.line);
  }

  [[noreturn]] void refuse(const toml::node& node, std::string_view cause) const {
    throw ManifestError("{}: {}", place_of(node), cause);
  }

  // Gives an Error that `work` throws the line of this node.
  void at(const toml::node& node, const std::string& subject, const std::function<void()>& work) const {
    try {
      work();
    } catch (const ManifestError&) {
      throw;
    } catch (const Error& cause) {
      refuse(node, subject + cause.what());
    }
  }

  void check_keys(const toml::table& table, const KeyNames& valid, std::string_view where) const {
    for (const auto& [key, node] : table) {
      if (contains(valid, key.str())) continue;
      refuse(node, fmt::format("there is no key '{}' {}; the nearest is '{}'", one_line(key.str(), 60), where,
                               nearest_spelling(key.str(), valid)));
    }
  }

  Entries entries(const toml::table& parent, const char* key, std::string_view example) const {
    const toml::node* const table = parent.get(key);
    if (table == nullptr) return {};
    if (!table->is_table())
      refuse(*table, fmt::format("{} must be a table, as in {} = {}", key, key, example));
    return entries_of(*table->as_table());
  }

  static Entries entries_of(const toml::table& table) {
    Entries all;
    for (const auto& [name, node] : table) all.emplace_back(name.str(), &node);
    std::ranges::sort(all, [](const auto& a, const auto& b) {
      return a.second->source().begin < b.second->source().begin;
    });
    return all;
  }

  std::string text_in(const toml::node& node, std::string_view key) const {
    if (!node.is_string()) refuse(node, fmt::format("{} must be text; put it in quotes", key));
    const std::string& text = node.as_string()->get();
    if (contains(text, {"\0", 1}) || text.size() > most_command_bytes)
      refuse(node, fmt::format("{} may have up to 64 KiB, and no NUL character; use a script", key));
    return text;
  }

  std::string text_under(const toml::table& table, const char* key) const {
    return table.contains(key) ? text_in(*table.get(key), key) : "";
  }

  // The place among `choices` of the text under `key`; the first is the default.
  size_t choice(const toml::table& table, const char* key, const KeyNames& choices) const {
    if (!table.contains(key)) return 0;
    const std::string text = text_under(table, key);
    const auto found = std::ranges::find(choices, text);
    if (found != choices.end()) return static_cast<size_t>(found - choices.begin());
    refuse(*table.get(key),
           fmt::format("{} cannot be '{}'; the nearest is '{}', among {}", key, one_line(text, 60),
                       nearest_spelling(text, choices), join(choices, ", ")));
  }

  // A single item stands for a list of one.
  static std::vector<const toml::node*> items_of(const toml::node* node) {
    if (node == nullptr) return {};
    if (!node->is_array()) return {node};
    std::vector<const toml::node*> items;
    for (const toml::node& item : *node->as_array()) items.push_back(&item);
    return items;
  }

  Value value_in(const toml::node& node) const {
    if (node.is_integer()) return node.as_integer()->get();
    if (node.is_floating_point()) return node.as_floating_point()->get();
    if (node.is_boolean()) return std::string(node.as_boolean()->get() ? "true" : "false");
    if (!node.is_string()) refuse(node, "a value must be a number, true, false, or text in quotes");
    return text_in(node, "a value");
  }

  GivenValues given_values(const toml::node& node) const {
    if (node.is_string()) return text_in(node, "a range");
    std::vector<Value> values;
    for (const toml::node* item : items_of(&node)) values.push_back(value_in(*item));
    return values;
  }

  void add_parameter(CommandBenchmark& declared, const std::string& name, const toml::node& node) const {
    declared.add_parameter(name, given_values(node));
  }

  void add_axis(CommandBenchmark& declared, const std::string& name, const toml::node& node) const {
    declared.add_axis(marked_axis(declared, name), given_values(node));
  }

  // What the build depends on is a compile-time workload, as a type is in NVBench.
  static std::string marked_axis(const CommandBenchmark& declared, const std::string& name) {
    const std::string plain(unmarked(name));
    return names_placeholder(declared.build, plain) ? plain + "{ct}" : name;
  }

  ListedRows listed_rows(const toml::node& list) const {
    ListedRows rows;
    for (const toml::node* item : items_of(&list)) {
      if (!item->is_table()) refuse(*item, "each item must be a table, as in [{ m = 16, n = 64 }]");
      NamedValues& row = rows.emplace_back();
      for (const auto& [name, node] : entries_of(*item->as_table())) row.emplace_back(name, value_in(*node));
    }
    return rows;
  }

  void add_lists(CommandBenchmark& declared, const toml::table& table) const {
    if (const toml::node* const list = table.get("variants"))
      at(*list, "variants: ", [&] { declared.set_variants(listed_rows(*list)); });
    if (const toml::node* const list = table.get("states")) {
      ListedRows rows = listed_rows(*list);
      for (NamedValues& row : rows) {
        for (auto& [name, value] : row) name = marked_axis(declared, name);
      }
      at(*list, "states: ", [&] { declared.set_states(rows); });
    }
  }

  void add_metric(CommandBenchmark& declared, const std::string& name, const toml::node& node) const {
    if (node.is_table()) check_keys(*node.as_table(), {"regex", "unit", "better"}, "in a metric");
    if (!node.is_table() || !node.as_table()->contains("regex"))
      throw Error("a metric needs a regex, as in {{ regex = 'took (\\S+)' }}");
    const toml::table& table = *node.as_table();
    const std::string pattern = text_under(table, "regex");
    MetricPattern metric{name, pattern, Regex(pattern, Regex::Use::search)};
    if (metric.regex.groups() == 0) throw Error("the regex has no group; put ( ) around the number");
    const bool is_maximized = choice(table, "better", {"lower", "higher"}) == 1;
    if (is_maximized) declared.maximized.insert(name);
    if (name != time_metric && lowercase(name) == time_metric)
      throw Error("the metric that gives the time is called time, in lower case");
    if (name == time_metric) {
      if (is_maximized) refuse(node, "a lower time is better; give a rate another name, for --objective");
      if (declared.protocol != Protocol::plain)
        refuse(node, "the protocol gives the time; leave out this metric");
      constexpr std::array seconds = {1.0, 1e-3, 1e-6, 1e-6, 1e-9};
      metric.scale = seconds.at(choice(table, "unit", {"s", "ms", "us", "µs", "ns"}));
    }
    declared.metrics.push_back(std::move(metric));
  }

  void warn_of_unused_names(const CommandBenchmark& declared, const toml::table& table) const {
    for (const std::string& name : declared.names()) {
      if (name == "out")
        refuse(table, "{out} is a variant's folder, so no parameter or axis can be named out");
      if (names_placeholder(declared.build + declared.prepare + declared.run, name)) continue;
      log::warn("{}: neither build nor run of {} uses {{{}}}, so its values make no difference",
                place_of(table), declared.name, name);
    }
  }

  // Other words in braces are the shell's or awk's, so only those that resemble a name are pointed out.
  void warn_of_misspelt_names(const CommandBenchmark& declared, const toml::table& table) const {
    KeyNames names = declared.names();
    names.emplace_back("out");
    for (const char* key : {"build", "prepare", "run", "check"}) {
      for (const std::string& word : words_in_braces(text_under(table, key))) {
        if (contains(names, word)) continue;
        const std::string nearest = nearest_spelling(word, names);
        if (edit_distance(lowercase(word), lowercase(nearest)) > std::max(word.size(), nearest.size()) / 2)
          continue;
        log::warn("{}: {{{}}} is no parameter or axis, so the shell gets it as it is; the nearest is {{{}}}",
                  place_of(*table.get(key)), word, nearest);
      }
    }
  }

  CommandBenchmark benchmark(const toml::table& table) const {
    check_keys(
        table,
        {"name", "device", "sources", "build", "run", "check", "protocol", "where", "parameters", "base",
         "axes", "metrics", "require", "objective", "prepare", "outputs", "variants", "states"},
        "in a benchmark");
    for (const char* key : {"name", "run"}) {
      if (trim(text_under(table, key)).empty())
        refuse(table, fmt::format("this benchmark has no {0}; add {0} = \"...\"", key));
    }
    CommandBenchmark declared;
    at(*table.get("name"), "", [&] { declared.set_name(text_under(table, "name")); });
    declared.folder = fs::canonical(fs::absolute(file_).parent_path());
    declared.build = trim(text_under(table, "build"));
    declared.prepare = trim(text_under(table, "prepare"));
    declared.run = trim(text_under(table, "run"));
    declared.check = trim(text_under(table, "check"));
    declared.is_for_gpu = choice(table, "device", {"cpu", "gpu"}) == 1;
    declared.protocol =
        static_cast<Protocol>(choice(table, "protocol", {"plain", "google-benchmark", "nvbench"}));
    for (const toml::node* item : items_of(table.get("sources")))
      declared.sources.push_back(text_in(*item, "a source"));
    for (const toml::node* item : items_of(table.get("outputs")))
      declared.outputs.push_back(text_in(*item, "an output"));

    using Adder = void (ManifestParser::*)(CommandBenchmark&, const std::string&, const toml::node&) const;
    const auto add_each = [&](const char* key, const char* example, Adder add) {
      for (const auto& entry : entries(table, key, example)) {
        at(*entry.second, fmt::format("{}.{}: ", key, one_line(entry.first, 60)),
           [&] { (this->*add)(declared, entry.first, *entry.second); });
      }
    };
    add_each("parameters", "{ tile = [16, 32] }", &ManifestParser::add_parameter);
    add_each("axes", "{ size = [1024, 4096] }", &ManifestParser::add_axis);
    add_lists(declared, table);
    add_each("metrics", "{ time = { regex = 'took (\\S+)' } }", &ManifestParser::add_metric);
    for (const auto& entry : entries(table, "base", "{ tile = 16 }"))
      at(*entry.second, "", [&] { declared.set_base(entry.first, value_in(*entry.second)); });
    for (const toml::node* item : items_of(table.get("where")))
      at(*item, "", [&] { declared.add_condition(text_in(*item, "a condition")); });
    for (const toml::node* item : items_of(table.get("require")))
      at(*item, "", [&] { declared.add_requirement(text_in(*item, "a requirement")); });
    if (const toml::node* const objective = table.get("objective"))
      at(*objective, "", [&] { declared.set_objective(text_in(*objective, "objective")); });

    warn_of_misspelt_names(declared, table);
    warn_of_unused_names(declared, table);
    return declared;
  }

  const fs::path& file_;
};

}  // namespace

std::vector<CommandBenchmark> parse_manifest(std::string_view text, const fs::path& file) {
  try {
    return ManifestParser(file).benchmarks(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw Error("{}:{}: {}; mend the TOML near column {}", file.string(), error.source().begin.line,
                one_line(error.description()), error.source().begin.column);
  }
}

std::vector<CommandBenchmark> read_manifest(const fs::path& file) {
  return parse_manifest(read_text(file, most_manifest_bytes), file);
}

std::vector<double> printed_numbers(const MetricPattern& metric, std::string_view output) {
  std::vector<double> numbers;
  for (const std::string_view match : metric.regex.first_groups(output, most_samples)) {
    const std::string text(trim(match));
    char* end = nullptr;
    numbers.push_back(std::strtod(text.c_str(), &end) * metric.scale);
    if (text.empty() || *end != '\0') {
      throw Error("the regex of {} found '{}', which is not a number; put ( ) around the number alone",
                  one_line(metric.name, 60), one_line(match, 60));
    }
  }
  return numbers;
}

std::string no_match_cause(const MetricPattern& metric, std::string_view output) {
  constexpr size_t shown_bytes = 240;
  output = trim(output);
  std::string shown = one_line(output, shown_bytes);
  if (output.size() > shown_bytes)
    shown = one_line(output, shown_bytes / 2) + ' ' + one_line(split(output, '\n').back(), shown_bytes / 2);
  return fmt::format("the regex '{}' of {} matches nothing in {}", one_line(metric.pattern, 100),
                     one_line(metric.name, 60),
                     output.empty() ? "the output, which is empty" : "the output '" + shown + "'");
}

std::string without_metrics(const std::vector<MetricPattern>& metrics, std::string_view text) {
  std::string rest(text);
  for (const MetricPattern& metric : metrics) rest = metric.regex.without_matches(rest);
  return rest;
}

}  // namespace tunedb
