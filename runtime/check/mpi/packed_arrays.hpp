// The copies that gfortran's library makes of strided arguments, for procedures that need them in
// one piece. What MPI does to such a copy, it does to the array. The records' mutex guards them,
// and these functions take it.
#pragma once

#include <vector>

#include "mapping/address.hpp"
#include "runtime/frontends/abi/gfortran_descriptor.hpp"

namespace ferry::check {

void on_packed(const fortran::Descriptor& array, HostAddress copy);
/// For any heap block that is freed.
void forget_packed(HostRange block);

struct PackedPart {
  HostAddress copy;
  HostRange original;
};
/// Empty unless the range lies in such a copy.
std::vector<PackedPart> originals_of(HostRange range);

}  // namespace ferry::check
