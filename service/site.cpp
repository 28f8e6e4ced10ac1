#include "service/server.hpp"

#include <random>

#include "service/pages/pages.hpp"
#include "service/web_files.hpp"
#include "util/text.hpp"

namespace tunedb::service {
namespace {

SharedAnswer fixed_answer(const std::string& path) {
  const auto of = [](const char* type, const char* file) {
    return std::make_shared<const Answer>(Answer{type, std::string(web_file(file))});
  };
  static const std::map<std::string, SharedAnswer> all = {
      {"/style.css", of("text/css; charset=utf-8", "web/style.css")},
      {"/page.js", std::make_shared<const Answer>(Answer{"text/javascript; charset=utf-8", page_script()})},
      {"/live.js", of("text/javascript; charset=utf-8", "web/live.js")},
      {"/icon.svg", of("image/svg+xml", "web/icon.svg")},
      {"/api/v1/openapi.json", of(json_type, "../schema/openapi.json")}};
  return all.contains(path) ? all.at(path) : nullptr;
}

Page page_at(const std::string& path, const Parameters& parameters, Reader& results) {
  static const std::map<std::string, Page (*)(Reader&, const Parameters&)> all = {
      {"/", overview_page},         {"/benchmark", benchmark_page},
      {"/variant", variant_page},   {"/compare", compare_page},
      {"/sol", sol_page},           {"/history", history_page},
      {"/dispatch", dispatch_page}, {"/runs", runs_page}};
  if (!all.contains(path)) throw Error("there is nothing at {}; start from the overview", one_line(path));
  return results.benchmarks().empty() ? welcome_page() : all.at(path)(results, parameters);
}

}  // namespace

Site::Site(LiveResults& results) : results_(results), start_(fmt::format("{:08x}", std::random_device()())) {}

Answer Site::make(const std::string& path, const Parameters& parameters, const std::string& version) {
  makers_.acquire();
  const std::shared_ptr<void> turn(nullptr, [&](void*) { makers_.release(); });
  if (path.starts_with(api_root)) return api_answer(path.substr(api_root.size()), parameters, results_);
  if (path == "/chart") return {html_type, chart_html(results_, parameters)};
  return {html_type, page_at(path, parameters, results_).served(version)};
}

SharedAnswer Site::get(const std::string& path, std::string_view query) {
  if (SharedAnswer fixed = fixed_answer(path)) return fixed;
  const uint64_t number = results_.refresh();
  const std::string version = fmt::format("{}-{}", start_, number);
  if (path == "/version") return std::make_shared<const Answer>(Answer{text_type, version});
  Parameters parameters = Parameters::parse(query);
  std::string key = fmt::format("{}?{}", url_encoded(path), query);
  if (!path.starts_with(api_root)) {
    // How tables are sorted and filtered, as in t1.sort, is the browser's affair.
    std::erase_if(parameters.entries, [](const auto& entry) { return contains(entry.first, "."); });
    key = parameters.link(url_encoded(path));
  }
  return cache_.get(number, key, [&] { return make(path, parameters, version); });
}

}  // namespace tunedb::service
