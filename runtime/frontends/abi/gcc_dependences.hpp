// GCC's array of `depend` clauses.
#pragma once

#include <cstddef>
#include <cstdint>

#include <vector>
#include "mapping/address.hpp"
#include "runtime/events/checker.hpp"

namespace ferry::gcc {

struct Dependence {
  /// 0 stands for omp_all_memory.
  HostAddress address;
  /// Every kind but `in` counts as writing.
  bool writes;

  /// Its place in a table of 2^`bits` entries. Sharing one with another address only adds order.
  [[nodiscard]] std::size_t slot(unsigned bits) const {
    return address * 0x9e3779b97f4a7c15U >> (64 - bits);
  }
};

/// The short form is {count, writers, addresses}. The long one is {0, count, writers, mutually
/// exclusive writers, readers, addresses, objects}, where an object is {address, kind}.
template <class Visit>
void for_each_dependence(void** depend, Visit visit) {
  if (depend == nullptr) return;
  constexpr std::uintptr_t kind_in = 1;
  const auto word = [depend](std::size_t index) { return host_address(depend[index]); };
  const bool is_long = word(0) == 0;
  const std::size_t count = word(is_long ? 1 : 0);
  if (count == 0) return;
  const std::size_t writers = is_long ? word(2) + word(3) : word(1);
  const std::size_t plain = is_long ? writers + word(4) : count;
  void** entries = depend + (is_long ? 5 : 2);
  for (std::size_t index = 0; index < count; ++index) {
    const auto* object = static_cast<const std::uintptr_t*>(entries[index]);
    visit(index < plain ? Dependence{host_address(entries[index]), index < writers}
                        : Dependence{object[0], object[1] != kind_in});
  }
}

inline std::vector<Checker::Dependence> dependences_for_checker(void** depend) {
  std::vector<Checker::Dependence> list;
  for_each_dependence(depend, [&](Dependence dependence) {
    list.push_back({dependence.address, dependence.writes});
  });
  return list;
}

}  // namespace ferry::gcc
