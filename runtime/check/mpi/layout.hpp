// Which bytes an MPI datatype covers.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/check/mpi/abi.hpp"

namespace ferry::check::mpi {

struct Layout {
  struct Piece {
    std::int64_t offset;
    std::int64_t bytes;
  };

  /// In the order of the message.
  std::vector<Piece> pieces;
  /// From one element of an array of the type to the next.
  std::int64_t extent = 0;
  /// The size of the largest predefined type in it.
  std::int64_t number_bytes = 1;

  [[nodiscard]] bool is_dense() const { return pieces.size() == 1 && pieces[0].bytes == extent; }
  [[nodiscard]] std::int64_t message_bytes() const;
};

// These two take a mutex of their own. A handle's layout is kept until the program frees it.
std::shared_ptr<const Layout> layout_of(Handle datatype);
void forget_layout(Handle datatype);

}  // namespace ferry::check::mpi
