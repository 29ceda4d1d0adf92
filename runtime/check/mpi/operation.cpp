#include "runtime/check/mpi/operation.hpp"

#include <cstring>
#include <limits>
#include <utility>

#include "runtime/check/mpi/packed_arrays.hpp"
#include "runtime/check/shadow/lifetimes.hpp"
#include "runtime/check/shadow/queued_access.hpp"
#include "runtime/check/shadow/unwritten.hpp"

namespace ferry::check::mpi {
namespace {

constexpr std::int64_t whole_buffer = std::numeric_limits<std::int64_t>::max();

/// In the order of the message, up to its first `most_bytes`.
template <class Visit>
void for_each_piece(const Buffer& buffer, std::int64_t most_bytes, Visit visit) {
  const Layout& layout = *buffer.layout;
  const auto take = [&](std::int64_t offset, std::int64_t bytes) {
    const HostRange piece{buffer.address + static_cast<HostAddress>(offset),
                          static_cast<std::size_t>(std::min(bytes, most_bytes))};
    most_bytes -= static_cast<std::int64_t>(piece.size);
    // The library refuses a null buffer, with a better message.
    if (!piece.empty() && piece.begin != 0 && piece.valid()) visit(piece);
  };
  if (layout.is_dense()) return take(layout.pieces[0].offset, buffer.count * layout.extent);
  for (std::int64_t index = 0; index < buffer.count && most_bytes > 0; ++index) {
    for (const auto [offset, bytes] : layout.pieces) take((index * layout.extent) + offset, bytes);
  }
}

/// A reduction uses each number by itself.
void use_unwritten_numbers(HostRange piece, std::size_t number_bytes, const char* verb, Site site) {
  for (const HostRange part : unwritten_parts(piece)) {
    for (HostAddress number = piece.begin + align_up(part.begin - piece.begin, number_bytes);
         number + number_bytes <= part.end(); number += number_bytes)
      on_library_access({number, number_bytes}, LibraryUse::computes, verb, site);
  }
}

/// The sender's shadow stays behind, but what it never wrote still holds the poison. A shorter run
/// of that could be chance.
class PoisonFinder {
 public:
  void scan(HostRange piece) {
    const std::span bytes(static_cast<const std::uint8_t*>(to_pointer(piece.begin)), piece.size);
    for (std::size_t next = 0; next < bytes.size();) {
      if (bytes[next] != poison) {
        end_run();
        const void* found = std::memchr(&bytes[next], poison, bytes.size() - next);
        if (found == nullptr) return;
        next = host_address(found) - piece.begin;
      }
      const std::size_t first = next;
      while (next < bytes.size() && bytes[next] == poison) ++next;
      parts_.push_back({piece.begin + first, next - first});
      run_bytes_ += next - first;
    }
  }

  std::vector<HostRange> finish() {
    end_run();
    return std::move(parts_);
  }

 private:
  void end_run() {
    constexpr std::size_t least_bytes = 8;
    if (std::exchange(run_bytes_, 0) < least_bytes) parts_.resize(sure_parts_);
    sure_parts_ = parts_.size();
  }

  std::vector<HostRange> parts_;
  std::size_t sure_parts_ = 0;
  std::size_t run_bytes_ = 0;
};

}  // namespace

void Operation::read(const Buffer& buffer) const {
  const auto read_range = [&](HostRange range) {
    on_library_access(range, LibraryUse::moves, routine_->reads, site_);
    if (buffer.use != LibraryUse::computes) return;
    use_unwritten_numbers(range, static_cast<std::size_t>(buffer.layout->number_bytes),
                          routine_->reads, site_);
  };
  for_each_piece(buffer, whole_buffer, [&](HostRange piece) {
    read_range(piece);
    for (const auto [copy, original] : originals_of(piece)) {
      // Otherwise the program has changed the copy since.
      if (std::memcmp(to_pointer(copy), to_pointer(original.begin), original.size) == 0)
        read_range(original);
    }
  });
}

void Operation::write(const Buffer& buffer, std::int64_t most_bytes) const {
  PoisonFinder finder;
  for_each_piece(buffer, most_bytes, [&](HostRange piece) {
    on_library_access(piece, LibraryUse::has_written, routine_->writes, site_);
    for (const PackedPart& part : originals_of(piece))
      on_library_access(part.original, LibraryUse::has_written, routine_->writes, site_);
    finder.scan(piece);
  });
  std::vector<HostRange> unwritten = finder.finish();
  std::vector<HostRange> originals;
  for (const HostRange part : unwritten) {
    for (const PackedPart& packed : originals_of(part)) originals.push_back(packed.original);
  }
  const InChecker own;
  receive_unwritten(unwritten, site_);
  receive_unwritten(originals, site_);
}

void Operation::start(Site site, bool outlasts_call) {
  if (site == Site::unknown || buffers_.empty()) return;
  site_ = site;
  if (outlasts_call) {
    const InChecker own;
    const std::lock_guard lock(records().mutex);
    work_ = records().order.add(
        {.site = site, .queue = {}, .follows = {}, .request = &routine_->request});
  }
  for (const Buffer& buffer : buffers_) {
    if (buffer.use != LibraryUse::has_written) read(buffer);
  }
  for (const Buffer& buffer : buffers_) {
    const bool writes = buffer.use == LibraryUse::has_written;
    if (!writes && !outlasts_call) continue;
    const char* verb = writes ? routine_->writes : routine_->reads;
    const InChecker own;
    for_each_piece(buffer, whole_buffer, [&](HostRange piece) {
      follow_use({piece, writes, verb, site}, work_, true);
      if (outlasts_call) note_if_on_stack(piece);
      if (!writes) return;
      for (const PackedPart& part : originals_of(piece))
        follow_use({part.original, writes, verb, site}, work_, false);
    });
  }
}

void Operation::complete(std::optional<std::int64_t> received_bytes) {
  if (is_complete()) return;
  if (work_ != 0) {
    const InChecker own;
    const std::lock_guard lock(records().mutex);
    records().order.complete(std::exchange(work_, 0));
    ++records().generation;
  }
  for (const Buffer& buffer : buffers_) {
    if (buffer.use == LibraryUse::has_written) write(buffer, received_bytes.value_or(whole_buffer));
  }
  site_ = Site::unknown;
}

}  // namespace ferry::check::mpi
