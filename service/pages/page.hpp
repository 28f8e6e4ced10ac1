#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/document.hpp"
#include "service/parameters.hpp"

namespace tunedb::service {

// What goes into a template. An empty text is false in a section.
struct TemplateData {
  std::map<std::string, std::string> texts;
  std::map<std::string, std::vector<TemplateData>> lists;
};

// Fills web/NAME.mustache.
std::string filled(const std::string& name, const TemplateData& filling);

// A link among several, of which one may lead to the page itself.
struct Link {
  std::string text;
  std::string target;
  bool is_current = false;
};

// A figure that stands out.
struct Tile {
  std::string label;
  std::string value;
  std::string target;
};

// A list to choose from, in which the empty value reads `otherwise`; or, if `is_typed`, a box that suggests
// it.
struct Field {
  std::string name;
  std::string label;
  std::string otherwise;
  std::vector<std::string> choices;
  bool is_typed = false;
  std::map<std::string, std::string> remarks;  // What a list shows after some of its choices.
};

// The fields of a form that stand under one title.
struct FieldGroup {
  std::string title;
  std::vector<Field> fields;
};

// A page in the making. All text is escaped, except by `html`.
class Page {
public:
  enum class Section { none, overview, history, compare, sol, runs };

  Page(std::string title, std::string subtitle, Section section = Section::none)
      : title_(std::move(title)), subtitle_(std::move(subtitle)), section_(section) {}

  void html(const std::string& markup) { body_ += markup; }
  void heading(const std::string& text, const std::string& id = "");
  void note(const std::string& text);
  void tiles(const std::vector<Tile>& tiles);
  void links(const std::string& label, const std::vector<Link>& links);
  // `kept` are sent along with the fields.
  void form(const std::vector<FieldGroup>& groups, const Parameters& values, const std::string& button,
            const Parameters& kept = {});
  // Charts that the browser fetches when they come into view. Each holds the parameters of /chart.
  void charts(const std::vector<Parameters>& charts);
  void copy_button(const Document& document);

  // With a `version` it follows the results.
  std::string served(const std::string& version) const;
  // With its styles and scripts inside.
  std::string standalone(const std::vector<Link>& contents) const;

private:
  std::string title_;
  std::string subtitle_;
  Section section_;
  std::string body_;
};

}  // namespace tunedb::service
