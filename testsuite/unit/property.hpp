// Property tests over lists of operations. RapidCheck makes the cases, and shrinks one that fails.
// The seed is fixed; RC_PARAMS="seed=7 max_success=1000" chooses another, and more cases.
#pragma once

#include <rapidcheck/Assertions.h>

#include <catch2/catch.hpp>
#include <vector>

#include "testsuite/unit/choices.hpp"

namespace ferry::test {

/// Holds `test(setup, steps)` to its RC_ASSERTs. Setup and Step are made by their static
/// `choose(Choices&)`, which must ask the same questions whatever the answers are.
template <class Setup, class Step, class Test>
void check_with_setup(Effort effort, Test test) {
  const auto failure = find_counterexample(effort, questions_of(Setup::choose),
                                           questions_of(Step::choose), [&](const Case& answers) {
                                             std::vector<Step> steps;
                                             steps.reserve(answers.steps.size());
                                             for (const Answers& step : answers.steps)
                                               steps.push_back(made_from(step, Step::choose));
                                             test(made_from(answers.setup, Setup::choose), steps);
                                           });
  if (failure) FAIL(*failure);
  SUCCEED();
}

struct Nothing {
  static Nothing choose(Choices& /*choices*/) { return {}; }
};

/// The same for `test(steps)`.
template <class Step, class Test>
void check_steps(Effort effort, Test test) {
  check_with_setup<Nothing, Step>(
      effort, [&](Nothing /*setup*/, const std::vector<Step>& steps) { test(steps); });
}

/// The same for `test(value)`.
template <class Value, class Test>
void check_values(int cases, Test test) {
  check_with_setup<Value, Nothing>(
      {.cases = cases, .most_steps = 0},
      [&](const Value& value, const std::vector<Nothing>& /*steps*/) { test(value); });
}

}  // namespace ferry::test
