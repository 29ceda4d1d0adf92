#include "testsuite/unit/choices.hpp"

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <cstdlib>
#include <sstream>

namespace ferry::test {
namespace {

Answers answer(const Questions& questions, rc::Random& random) {
  Answers answers;
  answers.reserve(questions.size());
  for (const Question& question : questions) answers.push_back(random.next() % question.limit);
  return answers;
}

/// rc::shrink::removeChunks tries every length at every place, which takes minutes for long lists.
rc::Seq<Case> with_fewer_steps(const Case& whole) {
  const auto count = static_cast<std::ptrdiff_t>(whole.steps.size());
  std::vector<std::pair<std::ptrdiff_t, std::ptrdiff_t>> cuts;
  for (std::ptrdiff_t length = count; length > 0; length /= 2) {
    for (std::ptrdiff_t end = count; end >= length; end -= length)
      cuts.emplace_back(end - length, end);
  }
  return rc::seq::map(rc::seq::fromContainer(std::move(cuts)), [whole](const auto& cut) {
    Case part = whole;
    part.steps.erase(part.steps.begin() + cut.first, part.steps.begin() + cut.second);
    return part;
  });
}

rc::Seq<Answers> smaller_answers(const Answers& answers) {
  return rc::shrink::eachElement(
      answers, [](std::size_t value) { return rc::shrink::towards<std::size_t>(value, 0); });
}

rc::Seq<Case> smaller_cases(const Case& whole) {
  const auto with_setup = [whole](Answers setup) { return Case{std::move(setup), whole.steps}; };
  const auto with_steps = [setup = whole.setup](std::vector<Answers> steps) {
    return Case{setup, std::move(steps)};
  };
  return rc::seq::concat(
      with_fewer_steps(whole), rc::seq::map(smaller_answers(whole.setup), with_setup),
      rc::seq::map(rc::shrink::eachElement(whole.steps, smaller_answers), with_steps));
}

struct NamedCase {
  Case answers;
  const Questions* setup;
  const Questions* step;
};

void print(std::ostream& out, const Questions& questions, const Answers& answers) {
  for (std::size_t index = 0; index < questions.size(); ++index) {
    if (answers[index] != 0) out << ' ' << questions[index].name << '=' << answers[index];
  }
}

std::ostream& operator<<(std::ostream& out, const NamedCase& named) {
  print(out << "(answers of 0 are left out)\nsetup:", *named.setup, named.answers.setup);
  for (const Answers& step : named.answers.steps) print(out << "\nstep:", *named.step, step);
  return out;
}

}  // namespace

std::optional<std::string> find_counterexample(Effort effort, const Questions& setup,
                                               const Questions& step,
                                               const std::function<void(const Case&)>& test) {
  const rc::Gen<NamedCase> cases = [&](rc::Random random, int size) {
    Case drawn{answer(setup, random), {}};
    for (int count = 0; count < size; ++count) drawn.steps.push_back(answer(step, random));
    return rc::shrinkable::map(
        rc::shrinkable::shrinkRecur(std::move(drawn), &smaller_cases),
        [&](Case answers) { return NamedCase{std::move(answers), &setup, &step}; });
  };

  // rc::check has one configuration for the whole process, and a random seed in it.
  rc::detail::Configuration defaults;
  defaults.testParams = {.seed = 1, .maxSuccess = effort.cases, .maxSize = effort.most_steps};
  const char* overrides = std::getenv("RC_PARAMS");
  const rc::detail::Configuration settings =
      rc::detail::configFromString(overrides == nullptr ? "" : overrides, defaults);
  rc::detail::TestListenerAdapter silent;
  const rc::detail::TestResult result =
      rc::detail::checkTestable([&] { test((*cases).answers); }, rc::detail::TestMetadata{},
                                settings.testParams, silent, settings.reproduce);
  if (result.is<rc::detail::SuccessResult>()) return {};
  std::ostringstream report;
  report << "With seed " << settings.testParams.seed << ": ";
  rc::detail::printResultMessage(result, report);
  return report.str();
}

}  // namespace ferry::test
