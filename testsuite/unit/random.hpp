// Random choices that a seed fixes, the same with every standard library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace ferry::test {

class Random {
 public:
  explicit Random(int seed) : engine_(static_cast<std::uint64_t>(seed)) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool one_in(std::size_t cases) { return below(cases) == 0; }
  template <class Value>
  Value among(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace ferry::test
