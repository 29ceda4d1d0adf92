// What differs between the two families of MPI libraries. Ferry links neither, and asks the one
// that the program has loaded.
#pragma once

#include <cstdint>

#include "mapping/address.hpp"

namespace ferry::check::mpi {

/// A communicator, datatype, request or the like: a pointer in Open MPI, and an int in MPICH.
using Handle = std::uintptr_t;

struct Abi {
  std::size_t handle_bytes;
  std::size_t status_bytes;
  HostAddress in_place;
  /// For one status and for an array of them.
  HostAddress status_ignore;
  int proc_null;
  int root;
  int cartesian_topology;
  int graph_topology;
  /// MPI_COMBINER_NAMED, MPI_ORDER_C and MPI_DISTRIBUTE_BLOCK. In both families, the others of
  /// their kinds follow them in the same order.
  int first_combiner;
  int c_order;
  int first_distribution;
  Handle byte;
  Handle null_datatype;
  Handle no_op;

  /// An element of an array of handles.
  [[nodiscard]] Handle handle_at(HostAddress array, std::size_t index = 0) const;
};

/// Null if the library is of neither family. Ask only once the program has called it.
const Abi* loaded_abi();

}  // namespace ferry::check::mpi
