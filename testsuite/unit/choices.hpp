// The cases of property tests, as named numbers. One generator thus serves every test: RapidCheck's
// templates take seconds to compile for each type.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

namespace ferry::test {

struct Question {
  const char* name;
  std::size_t limit;
};
using Questions = std::vector<Question>;
/// Each is below its question's limit, and shrinks towards 0.
using Answers = std::vector<std::size_t>;

/// What a value of a test is made from.
class Choices {
 public:
  explicit Choices(Questions& asked) : asked_(&asked) {}
  explicit Choices(const Answers& answers) : next_(answers.data()) {}

  std::size_t below(const char* name, std::size_t limit) {
    if (next_ != nullptr) return *next_++;
    asked_->push_back({name, limit});
    return 0;
  }
  bool one_in(const char* name, std::size_t cases) { return below(name, cases) == cases - 1; }
  template <class Value>
  Value among(const char* name, std::initializer_list<Value> values) {
    return values.begin()[below(name, values.size())];
  }

 private:
  Questions* asked_ = nullptr;
  const std::size_t* next_ = nullptr;
};

template <class Value>
Questions questions_of(Value (*choose)(Choices&)) {
  Questions asked;
  Choices choices(asked);
  choose(choices);
  return asked;
}

template <class Value>
Value made_from(const Answers& answers, Value (*choose)(Choices&)) {
  Choices choices(answers);
  return choose(choices);
}

struct Case {
  Answers setup;
  std::vector<Answers> steps;
};

/// The cases grow evenly, from no step to `most_steps`.
struct Effort {
  int cases;
  int most_steps;
};

/// RapidCheck's report of the smallest case that fails, if any does.
std::optional<std::string> find_counterexample(Effort effort, const Questions& setup,
                                               const Questions& step,
                                               const std::function<void(const Case&)>& test);

}  // namespace ferry::test
