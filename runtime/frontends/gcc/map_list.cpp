// A size of -1 is also a bias of one byte, or a length that has gone wrong. One file may hold code
// from several compilers, so its version can only rule an iterator out.
#include "runtime/frontends/gcc/map_list.hpp"

#include <algorithm>

#include "runtime/frontends/gcc/origin.hpp"
#include "runtime/source/peek.hpp"
#include "runtime/source/stack_frames.hpp"

namespace ferry::gcc {
namespace {

bool has_bias(const MapList& maps, std::size_t index) {
  return maps.sets_pointer(index) || maps.attaches_or_detaches(index);
}

/// Like the array of addresses, the table is a variable of the caller's.
bool has_table(const MapList& maps, std::size_t index) {
  const HostAddress table = host_address(maps.addresses[index]);
  const HostAddress array = host_address(static_cast<const void*>(maps.addresses));
  // Nothing says how large a coroutine's stack is.
  constexpr std::size_t usual_stack = std::size_t{8} << 20U;
  const HostRange stack = own_stack().contains(array)
                              ? own_stack()
                              : HostRange{array - std::min(array, usual_stack), 2 * usual_stack};
  if (table % alignof(std::size_t) != 0 || !stack.contains(table)) return false;
  return peek_address(table) <= (stack.end() - table - sizeof(std::size_t)) / sizeof(HostRange);
}

}  // namespace

bool MapList::leads_to_iterations(std::size_t index) const {
  if (iterated != nullptr) return (*iterated)[index];
  if (caller == 0) return false;
  const int version = origin_of(caller)->version;
  if ((version != 0 && version < 16) || !has_table(*this, index)) return false;
  if (!has_bias(*this, index)) return true;
  // Pointers are iterated only along with their sections.
  for (std::size_t other = 0; other < count; ++other) {
    if (!has_bias(*this, other) && sizes[other] == sizes[index] && has_table(*this, other) &&
        iterations(other).size() == iterations(index).size()) {
      return true;
    }
  }
  return false;
}

}  // namespace ferry::gcc
