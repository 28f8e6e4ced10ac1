#include "model/condition.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <utility>

#include "model/value_list.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t most_characters = 4096;
constexpr int deepest = 64;

// The type of an expression's value.
enum class Kind { whole, real, truth, text };

// What an expression is about: a variant's codes, or the values of the metrics that it names.
struct Subject {
  std::span<const int64_t> codes;
  std::span<const double> metrics;
};

// Undefined results, such as a division by zero, are NaN, which satisfies nothing.
struct Term {
  Kind kind;
  std::function<double(const Subject&)> value;
  // If it can be text: a number from 1 up that stands for the text, or 0 where it is a number.
  std::function<size_t(const Subject&)> text;
  const Parameter* parameter = nullptr;  // Set if the term is nothing but a parameter.
  std::optional<std::string> literal;    // Set if it is nothing but text.
  // Of a comparison of metrics, or of several that are joined: how far it is from turning false, from -1
  // to 1.
  std::function<double(const Subject&)> slack;
};

// A binary operator, and how tightly it binds.
struct Operator {
  std::string_view spelling;
  int strength;
  double (*apply)(double, double);
};

bool is_true(double value) { return value < 0 || value > 0; }
double truth(bool holds, double a, double b) { return std::isnan(a + b) ? NAN : static_cast<double>(holds); }
double either(double a, double b) { return is_true(a) || is_true(b) ? 1 : a + b; }
double both(double a, double b) { return a == 0 || b == 0 ? 0 : truth(true, a, b); }
double equal(double a, double b) { return truth(a == b, a, b); }
double unequal(double a, double b) { return truth(a != b, a, b); }
template <class Bits>
double bitwise(double a, double b) {
  if (!(std::abs(a) < 0x1p62 && std::abs(b) < 0x1p62)) return NAN;
  return static_cast<double>(Bits()(static_cast<int64_t>(a), static_cast<int64_t>(b)));
}

// 1 for "true" and 0 for "false", in any case; NaN for other text.
double truth_in(const std::string& text) {
  const std::string word = lowercase(text);
  return word == "true" ? 1 : word == "false" ? 0 : NAN;
}

constexpr int negation = 3;
constexpr int comparison = 4;
constexpr int prefix = 10;
constexpr int power = 11;

// As in Python and SQL, & and | bind tighter than a comparison, which is what "x & (x - 1) == 0" means.
const std::vector<Operator> operators = {
    {"or", 1, either},
    {"||", 1, either},
    {"and", 2, both},
    {"&&", 2, both},
    {"==", comparison, equal},
    {"=", comparison, equal},
    {"!=", comparison, unequal},
    {"<>", comparison, unequal},
    {"<", comparison, [](double a, double b) { return truth(a < b, a, b); }},
    {"<=", comparison, [](double a, double b) { return truth(a <= b, a, b); }},
    {">", comparison, [](double a, double b) { return truth(a > b, a, b); }},
    {">=", comparison, [](double a, double b) { return truth(a >= b, a, b); }},
    {"|", 5, bitwise<std::bit_or<>>},
    {"&", 6, bitwise<std::bit_and<>>},
    {"<<", 7, [](double a, double b) { return b < 0 ? NAN : a * std::exp2(b); }},
    {">>", 7, [](double a, double b) { return b < 0 ? NAN : std::floor(a / std::exp2(b)); }},
    {"+", 8, [](double a, double b) { return a + b; }},
    {"-", 8, [](double a, double b) { return a - b; }},
    {"*", 9, [](double a, double b) { return a * b; }},
    {"/", 9, [](double a, double b) { return b == 0 ? NAN : a / b; }},
    {"//", 9, [](double a, double b) { return b == 0 ? NAN : std::floor(a / b); }},
    {"**", power, [](double a, double b) { return std::pow(a, b); }},
    {"%", 9, [](double a, double b) { return std::fmod(a, b); }}};

// These are called by name, with two or more arguments.
const std::vector<Operator> functions = {
    {"min", prefix, [](double a, double b) { return std::isnan(b) ? b : std::min(a, b); }},
    {"max", prefix, [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); }}};

double slack_of(const Term& term, const Subject& subject) {
  return term.slack ? term.slack(subject) : is_true(term.value(subject)) ? 1 : -1;
}

// A comparison's slack is the relative distance between its sides, and a count of zero has all there can be.
double slack_of(const Operator& op, const Term& left, const Term& right, const Subject& subject) {
  if (op.apply == either) return std::max(slack_of(left, subject), slack_of(right, subject));
  if (op.apply == both) return std::min(slack_of(left, subject), slack_of(right, subject));
  const double a = left.value(subject);
  const double b = right.value(subject);
  const double distance = std::fmin(std::abs(a - b) / (std::abs(a) + std::abs(b)), 1);
  return is_true(op.apply(a, b)) ? distance : -distance;
}

// Turns the text of a condition into a function.
class Parser {
public:
  Parser(std::string_view text, const Space& space) : text_(text), rest_(trim(text)), space_(space) {}
  // Takes every name for a metric, and lists it in `metrics`.
  Parser(std::string_view text, const Space& empty, std::vector<Requirement::Operand>& metrics)
      : Parser(text, empty) {
    metrics_ = &metrics;
  }

  Term whole_condition() {
    if (text_.size() > most_characters)
      refuse(fmt::format("it is longer than {} characters", most_characters));
    Term term = expression(0, 0);
    if (!peek().empty()) refuse(fmt::format("'{}' is not expected there", peek()));
    if (term.kind != Kind::truth) refuse("it compares nothing");
    if (metrics_ != nullptr && metrics_->empty()) refuse("it names no metric");
    if (metrics_ != nullptr && metrics_->size() > Requirement::most_operands)
      refuse(fmt::format("it names more than {} metrics, so split it", Requirement::most_operands));
    if (!unknown_value_.empty())
      throw UnknownParameter("the condition '{}' names {}", one_line(text_), unknown_value_);
    if (!unknown_name_.empty()) {
      std::vector<std::string> labels = mapped(space_.parameters, &Parameter::label);
      throw UnknownParameter("the condition '{}' names {}, which is no parameter; the nearest of {} is {}{}",
                             one_line(text_), unknown_name_, join(labels, ", "),
                             nearest_spelling(unknown_name_, labels),
                             text_numbers_.empty() ? "" : ", and text goes in quotes");
    }
    return term;
  }

private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw UsageError(
        "bad condition '{}': {}; write one like '{}'", one_line(text_), cause,
        metrics_ != nullptr ? "error < 1e-3 and registers <= 64" : "ipt * tpb <= 8192 and vec <= ipt");
  }

  std::string_view peek() const {
    const auto in_word = [](char c) { return is_word_character(c, "_."); };
    const auto end_of_word = [&](size_t start) {
      return static_cast<size_t>(std::find_if_not(rest_.begin() + start, rest_.end(), in_word) -
                                 rest_.begin());
    };
    const size_t word = end_of_word(0);
    // The sign of an exponent, as in 1e-3, is part of the number.
    if (word > 0 && word < rest_.size() && parse_real(rest_.substr(0, end_of_word(word + 1))))
      return rest_.substr(0, end_of_word(word + 1));
    if (word > 0) return rest_.substr(0, word);
    return rest_.substr(0, contains(operators, rest_.substr(0, 2), &Operator::spelling) ? 2 : 1);
  }

  bool take(std::string_view token) {
    if (lowercase(peek()) != token) return false;
    rest_ = trim(rest_.substr(token.size()));
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse(fmt::format("a '{}' is missing", token));
  }

  // Text that is none of a parameter's values is probably misspelt, and the condition would quietly do
  // nothing.
  void check_literal(const Term& literal, const Term& other) {
    if (!literal.literal || other.parameter == nullptr || other.parameter->code_of(*literal.literal)) return;
    unknown_value_ =
        fmt::format("the text '{}', which is no value of {}; it has {}", one_line(*literal.literal),
                    other.parameter->label, one_line(other.parameter->values_text()));
  }

  Term compare_text(const Operator& op, const Term& left, const Term& right) {
    check_literal(left, right);
    check_literal(right, left);
    return {Kind::truth, [apply = op.apply, left, right](const Subject& subject) {
              const size_t a = left.text ? left.text(subject) : 0;
              const size_t b = right.text ? right.text(subject) : 0;
              if (a + b == 0) return apply(left.value(subject), right.value(subject));
              return apply(static_cast<double>(a), static_cast<double>(b));
            }};
  }

  Term combine(const Operator& op, const Term& left, const Term& right) {
    const bool compares_text = (left.text && right.text) || (left.text && left.kind != Kind::truth) ||
                               (right.text && right.kind != Kind::truth);
    if (compares_text && (op.apply == equal || op.apply == unequal)) return compare_text(op, left, right);
    if (left.kind == Kind::text || right.kind == Kind::text)
      refuse("text has no order or arithmetic, so compare it with ==, != or in");
    Kind kind = left.kind == Kind::real || right.kind == Kind::real ? Kind::real : Kind::whole;
    // As in Python, 2 ** -1 is a half.
    const bool is_rounded = kind == Kind::whole && op.strength != power;
    if (op.strength <= comparison ||
        (op.strength <= 6 && left.kind == Kind::truth && right.kind == Kind::truth)) {
      kind = Kind::truth;
    }
    Term term{kind, [apply = op.apply, a = left.value, b = right.value, is_rounded](const Subject& subject) {
                const double result = apply(a(subject), b(subject));
                return is_rounded ? std::trunc(result) : result;
              }};
    if (metrics_ == nullptr || kind != Kind::truth) return term;
    term.slack = [op, sides = std::make_shared<const std::pair<Term, Term>>(left, right)](
                     const Subject& subject) { return slack_of(op, sides->first, sides->second, subject); };
    return term;
  }

  static Term constant(double value, Kind kind = Kind::whole) {
    return {kind, [value](const Subject&) { return value; }};
  }

  static const Operator& named(std::string_view spelling) {
    return *std::ranges::find(operators, spelling, &Operator::spelling);
  }

  Term expression(int weakest, int depth) {
    if (depth > deepest) refuse("it is nested too deeply");
    Term left = operand(depth);
    for (bool compared = false;;) {
      if (comparison >= weakest && take("in")) left = membership(left, depth);
      if (comparison >= weakest && take("not")) {
        expect("in");
        left = negated(membership(left, depth));
      }
      const auto op = std::ranges::find(operators, lowercase(peek()), &Operator::spelling);
      if (op == operators.end() || op->strength < weakest) return left;
      if (std::exchange(compared, op->strength == comparison) && compared) {
        refuse("comparisons do not chain, so join two with 'and'");
      }
      take(op->spelling);
      left = combine(*op, left, expression(op->strength == power ? power : op->strength + 1, depth + 1));
    }
  }

  Term membership(const Term& element, int depth) {
    const bool is_square = take("[");
    if (!is_square) expect("(");
    Term any = constant(0);
    do {
      any = combine(named("or"), any, combine(named("=="), element, expression(0, depth + 1)));
    } while (take(","));
    expect(is_square ? "]" : ")");
    return any;
  }

  Term call(const Operator& function, int depth) {
    Term result = expression(0, depth + 1);
    expect(",");
    do {
      result = combine(function, result, expression(0, depth + 1));
    } while (take(","));
    expect(")");
    return result;
  }

  Term negated(const Term& term) {
    if (term.kind == Kind::text) refuse("text is neither true nor false, so compare it with ==, != or in");
    Term opposite = combine(named("=="), constant(0), {term.kind, term.value});
    if (term.slack) opposite.slack = [slack = term.slack](const Subject& subject) { return -slack(subject); };
    return opposite;
  }

  size_t number_of_text(const std::string& text) {
    return text_numbers_.try_emplace(text, text_numbers_.size() + 1).first->second;
  }

  Term text_term(const std::string& text) {
    Term term = constant(truth_in(text), std::isnan(truth_in(text)) ? Kind::text : Kind::truth);
    term.text = [number = number_of_text(text)](const Subject&) { return number; };
    term.literal = text;
    return term;
  }

  // A word or a flag needs no quotes if it is one of the values.
  bool is_listed(const std::string& text) const {
    return std::ranges::any_of(space_.parameters,
                               [&](const Parameter& p) { return p.code_of(text).has_value(); });
  }

  std::string quoted_text() {
    try {
      std::string text = take_quoted(rest_);
      rest_ = trim(rest_);
      return text;
    } catch (const Error& cause) {
      refuse(cause.what());
    }
  }

  Term parameter_term(size_t index) {
    const Parameter& parameter = space_.parameters[index];
    Term term{Kind::whole,
              [index](const Subject& subject) { return static_cast<double>(subject.codes[index]); }};
    term.parameter = &parameter;
    if (parameter.listed.empty()) return term;
    // Every copy of a term shares these tables.
    const auto numbers = std::make_shared<std::vector<double>>();
    const auto texts = std::make_shared<std::vector<size_t>>();
    for (const Value& value : parameter.listed) {
      const auto* const text = std::get_if<std::string>(&value);
      numbers->push_back(text != nullptr ? truth_in(*text) : number_in(value));
      texts->push_back(text != nullptr ? number_of_text(*text) : 0);
      if (std::holds_alternative<double>(value)) term.kind = Kind::real;
    }
    if (!contains(*texts, 0U))
      term.kind =
          std::ranges::any_of(*numbers, [](double n) { return std::isnan(n); }) ? Kind::text : Kind::truth;
    term.value = [index, numbers](const Subject& subject) {
      return numbers->at(static_cast<size_t>(subject.codes[index]));
    };
    if (!parameter.is_ordered() && term.kind != Kind::truth)
      term.text = [index, texts](const Subject& subject) {
        return texts->at(static_cast<size_t>(subject.codes[index]));
      };
    return term;
  }

  Term metric_term(const Requirement::Operand& metric) {
    const auto index = static_cast<size_t>(std::ranges::find(*metrics_, metric) - metrics_->begin());
    if (index == metrics_->size()) metrics_->push_back(metric);
    return {Kind::real, [index](const Subject& subject) { return subject.metrics[index]; }};
  }

  // Backticks enclose a name that is more than a word.
  Term quoted_metric_term(bool is_of_base) {
    const size_t end = rest_.find('`', 1);
    if (end == std::string_view::npos) refuse("a '`' is missing");
    const std::string name(rest_.substr(1, end - 1));
    rest_ = trim(rest_.substr(end + 1));
    return metric_term({name, is_of_base});
  }

  Term named_metric_term(const std::string& word) {
    constexpr std::string_view of_base = "base.";
    if (!word.starts_with(of_base)) return metric_term({word});
    if (word != of_base) return metric_term({word.substr(of_base.size()), true});
    if (!rest_.starts_with('`')) refuse("a metric must follow 'base.'");
    return quoted_metric_term(true);
  }

  Term operand(int depth) {
    if (metrics_ != nullptr && rest_.starts_with('`')) return quoted_metric_term(false);
    if (metrics_ != nullptr && (rest_.starts_with('"') || rest_.starts_with('\'')))
      refuse("metrics are numbers, and an odd name goes in backticks");
    if (rest_.starts_with('"') || rest_.starts_with('\'')) return text_term(quoted_text());
    if (take("not")) return negated(expression(negation, depth + 1));
    if (take("!")) return negated(expression(prefix, depth + 1));
    if (const std::string flag(rest_.substr(0, rest_.find_first_of(" \t,)]")));
        flag.starts_with('-') && is_listed(flag)) {
      rest_ = trim(rest_.substr(flag.size()));
      return text_term(flag);
    }
    if (take("-")) return combine(named("-"), constant(0), expression(prefix, depth + 1));
    if (take("(")) {
      Term inner = expression(0, depth + 1);
      expect(")");
      return inner;
    }
    const std::string word(peek());
    if (word.empty()) refuse("it ends too early");
    take(lowercase(word));
    const auto function = std::ranges::find(functions, word, &Operator::spelling);
    if (function != functions.end() && take("(")) return call(*function, depth);
    for (size_t i = 0; i < space_.parameters.size(); ++i) {
      if (word == space_.parameters[i].label || word == space_.parameters[i].macro) return parameter_term(i);
    }
    if (const auto number = parse_real(word))
      return constant(*number, parse_integer(word) && metrics_ == nullptr ? Kind::whole : Kind::real);
    if (!std::isnan(truth_in(word)) || is_listed(word)) return text_term(word);
    if (std::isalpha(static_cast<unsigned char>(word.front())) == 0)
      refuse(fmt::format("'{}' is not expected there", word));
    if (metrics_ != nullptr) return named_metric_term(word);
    unknown_name_ = word;
    return constant(0);
  }

  std::string_view text_;
  std::string_view rest_;
  const Space& space_;
  std::vector<Requirement::Operand>* metrics_ = nullptr;
  std::string unknown_name_;
  std::string unknown_value_;  // The rest of a sentence about it.
  std::map<std::string, size_t> text_numbers_;
};

}  // namespace

Condition parse_condition(std::string_view text, const Space& space) {
  return [value = Parser(text, space).whole_condition().value](const Variant& variant) {
    return is_true(value({.codes = variant}));
  };
}

Requirement parse_requirement(std::string_view text) {
  // A value on the limit is thus clearly on one side of it.
  static constexpr double least_slack = 0.005;
  Requirement requirement{std::string(trim(text))};
  const Space no_parameters;
  const Term term = Parser(text, no_parameters, requirement.operands).whole_condition();
  requirement.slack = [term](std::span<const double> values) {
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return -1.0;
    const Subject subject{.metrics = values};
    const double distance = std::max(std::abs(slack_of(term, subject)), least_slack);
    return is_true(term.value(subject)) ? distance : -distance;
  };
  return requirement;
}

}  // namespace tunedb
