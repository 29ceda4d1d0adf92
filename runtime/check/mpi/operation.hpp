// What one MPI operation does to this process's memory, from its start to its completion.
#pragma once

#include <optional>
#include <vector>

#include "runtime/check/mpi/call.hpp"
#include "runtime/check/mpi/layout.hpp"
#include "runtime/check/shadow/access.hpp"

namespace ferry::check::mpi {

/// `count` elements of a datatype.
struct Buffer {
  HostAddress address;
  std::int64_t count;
  std::shared_ptr<const Layout> layout;
  LibraryUse use;
};
using Buffers = std::vector<Buffer>;

class Operation {
 public:
  Operation(const Routine& routine, Buffers buffers)
      : routine_(&routine), buffers_(std::move(buffers)) {}

  /// It reads its buffers at once. If it `outlasts_call`, they are in use until it completes.
  void start(Site site, bool outlasts_call);
  /// Writes the buffers; of a message that may be shorter than its buffer, only `received_bytes`.
  /// Only the first call counts.
  void complete(std::optional<std::int64_t> received_bytes = {});
  [[nodiscard]] bool is_complete() const { return site_ == Site::unknown; }

 private:
  void read(const Buffer& buffer) const;
  void write(const Buffer& buffer, std::int64_t most_bytes) const;

  const Routine* routine_;
  Buffers buffers_;
  /// Where it was started; unknown while it is not under way.
  Site site_ = Site::unknown;
  WorkId work_ = 0;
};

}  // namespace ferry::check::mpi
