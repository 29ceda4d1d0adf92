#include "runtime/check/mpi/abi.hpp"

#include <dlfcn.h>

#include <cstring>
#include <optional>

#include "runtime/base/job.hpp"
#include "runtime/base/text.hpp"
#include "runtime/check/hooks/next_function.hpp"

namespace ferry::check::mpi {
namespace {

/// The executable may have a copy of the object, which is then the one that counts.
Handle predefined_object(const char* name) {
  const void* object = dlsym(RTLD_DEFAULT, name);
  return host_address(object != nullptr ? object : find_next(name));
}

std::optional<Abi> find_abi() {
  if (find_next("ompi_mpi_byte") != nullptr) {
    return Abi{.handle_bytes = 8,
               .status_bytes = 24,
               .in_place = 1,
               .status_ignore = 0,
               .proc_null = -2,
               .root = -4,
               .cartesian_topology = 1,
               .graph_topology = 2,
               .first_combiner = 0,
               .c_order = 0,
               .first_distribution = 0,
               .byte = predefined_object("ompi_mpi_byte"),
               .null_datatype = predefined_object("ompi_mpi_datatype_null"),
               .no_op = predefined_object("ompi_mpi_op_no_op")};
  }
  // MPICH's ABI has this as the value of MPI_DUP_FN.
  if (find_next("MPIR_Dup_fn") != nullptr) {
    return Abi{.handle_bytes = 4,
               .status_bytes = 20,
               .in_place = ~HostAddress{0},
               .status_ignore = 1,
               .proc_null = -1,
               .root = -3,
               .cartesian_topology = 2,
               .graph_topology = 1,
               .first_combiner = 1,
               .c_order = 56,
               .first_distribution = 121,
               .byte = 0x4c00010d,
               .null_datatype = 0x0c000000,
               .no_op = 0x5800000e};
  }
  print_line(text(
      "note: {}this MPI has neither Open MPI's ABI nor MPICH's, so its buffers are not checked",
      rank_prefix()));
  return {};
}

}  // namespace

Handle Abi::handle_at(HostAddress array, std::size_t index) const {
  Handle handle = 0;
  std::memcpy(&handle, to_pointer(array + (index * handle_bytes)), handle_bytes);
  return handle;
}

const Abi* loaded_abi() {
  static const std::optional<Abi> abi = find_abi();
  return abi ? &*abi : nullptr;
}

}  // namespace ferry::check::mpi
