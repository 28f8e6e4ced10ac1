#include "service/pages/page.hpp"

#include <fmt/core.h>

#include <kainjow/mustache.hpp>
#include <stdexcept>

#include "report/chart/render.hpp"
#include "service/web_files.hpp"
#include "util/ranges.hpp"

namespace tunedb::service {
namespace {

namespace mustache = kainjow::mustache;

mustache::data mustache_data(const TemplateData& filling) {
  mustache::data data;
  for (const auto& [name, text] : filling.texts)
    data[name] = text.empty() ? mustache::data(false) : mustache::data(text);
  for (const auto& [name, items] : filling.lists) {
    mustache::data& list = data[name] = mustache::data(mustache::data::type::list);
    for (const TemplateData& item : items) list.push_back(mustache_data(item));
  }
  return data;
}

std::string flag_text(bool is_set) { return is_set ? "yes" : ""; }

std::vector<TemplateData> link_fillings(const std::vector<Link>& links) {
  std::vector<TemplateData> fillings;
  fillings.reserve(links.size());
  for (const Link& link : links)
    fillings.push_back(
        {{{"text", link.text}, {"target", link.target}, {"current", flag_text(link.is_current)}}});
  return fillings;
}

TemplateData field_filling(Field field, const std::string& value) {
  if (!value.empty() && !contains(field.choices, value)) field.choices.push_back(value);
  TemplateData filling{{{"name", field.name},
                        {"label", field.label},
                        {"otherwise", field.otherwise},
                        {"value", value},
                        {"typed", flag_text(field.is_typed)}}};
  for (const std::string& choice : field.choices) {
    filling.lists["choices"].push_back(
        {{{"choice", choice}, {"remark", field.remarks[choice]}, {"chosen", flag_text(choice == value)}}});
  }
  return filling;
}

}  // namespace

std::string filled(const std::string& name, const TemplateData& filling) {
  mustache::mustache form{std::string(web_file("web/" + name + ".mustache"))};
  std::string html = form.render(mustache_data(filling));
  if (!form.is_valid()) throw std::logic_error(name + ".mustache: " + form.error_message());
  return html;
}

void Page::heading(const std::string& text, const std::string& id) {
  body_ +=
      fmt::format("<h2{}>{}</h2>\n", id.empty() ? "" : " id=\"" + html_escaped(id) + '"', html_escaped(text));
}

void Page::note(const std::string& text) {
  Document document;
  document.paragraph(text);
  body_ += html_of(document);
}

void Page::tiles(const std::vector<Tile>& tiles) {
  TemplateData filling;
  for (const Tile& tile : tiles) {
    if (tile.value.empty()) continue;
    filling.lists["tiles"].push_back(
        {{{"label", tile.label}, {"value", tile.value}, {"target", tile.target}}});
  }
  body_ += filled("tiles", filling);
}

void Page::links(const std::string& label, const std::vector<Link>& links) {
  if (!links.empty()) body_ += filled("links", {{{"label", label}}, {{"links", link_fillings(links)}}});
}

void Page::form(const std::vector<FieldGroup>& groups, const Parameters& values, const std::string& button,
                const Parameters& kept) {
  TemplateData filling{{{"button", button}}};
  for (const auto& [name, value] : kept.entries) {
    if (!value.empty()) filling.lists["kept"].push_back({{{"name", name}, {"value", value}}});
  }
  for (const FieldGroup& group : groups) {
    TemplateData& of_group = filling.lists["groups"].emplace_back(TemplateData{{{"title", group.title}}});
    for (const Field& field : group.fields)
      of_group.lists["fields"].push_back(field_filling(field, values.get(field.name)));
  }
  body_ += filled("form", filling);
}

void Page::charts(const std::vector<Parameters>& charts) {
  if (!chart::has_gnuplot())
    return note("Pictures need gnuplot where the service runs: `apt install gnuplot-nox`.");
  TemplateData filling;
  for (const Parameters& one : charts) filling.lists["charts"].push_back({{{"source", one.link("chart")}}});
  body_ += filled("charts", filling);
}

void Page::copy_button(const Document& document) {
  body_ += filled("copy", {{{"markdown", document.markdown()}}});
}

std::string Page::served(const std::string& version) const {
  const std::vector<Link> sections = {{"Overview", "./", section_ == Section::overview},
                                      {"History", "history", section_ == Section::history},
                                      {"Compare", "compare", section_ == Section::compare},
                                      {"Speed of light", "sol", section_ == Section::sol},
                                      {"Runs", "runs", section_ == Section::runs}};
  return filled("page", {{{"title", title_}, {"subtitle", subtitle_}, {"body", body_}, {"version", version}},
                         {{"links", link_fillings(sections)}}});
}

std::string Page::standalone(const std::vector<Link>& contents) const {
  return filled("page", {{{"title", title_},
                          {"subtitle", subtitle_},
                          {"body", body_},
                          {"standalone", flag_text(true)},
                          {"icon", url_encoded(web_file("web/icon.svg"))},
                          {"style", std::string(web_file("web/style.css"))},
                          {"script", page_script()}},
                         {{"links", link_fillings(contents)}}});
}

}  // namespace tunedb::service
