#include "runtime/check/mpi/signatures.hpp"

namespace ferry::check::mpi {
namespace {

/// A buffer whose count and datatype follow it.
struct Triple {
  std::size_t position;
  LibraryUse use;
  /// The position of the other process's rank, if there is one.
  std::size_t peer = 0;
};

bool is_nobody(const Call& call, std::size_t position) {
  return call.integer(position) == call.abi->proc_null;
}

Buffers triples(const Call& call, std::initializer_list<Triple> list) {
  Buffers buffers;
  for (const auto [position, use, peer] : list) {
    if (peer != 0 && is_nobody(call, peer)) continue;
    add_buffer(buffers, call.address(position), call.count(position + 1), call.handle(position + 2),
               use);
  }
  return buffers;
}

/// The bytes that the one buffer takes in a packed array.
Buffers with_packed(const Call& call, Buffers buffers, HostAddress start, LibraryUse use) {
  if (buffers.empty()) return buffers;
  add_buffer(buffers, start, buffers[0].count * buffers[0].layout->message_bytes(), call.abi->byte,
             use);
  return buffers;
}

}  // namespace

void add_buffer(Buffers& buffers, HostAddress address, std::int64_t count, Handle datatype,
                LibraryUse use) {
  if (count > 0) buffers.push_back({address, count, layout_of(datatype), use});
}

Buffers send(const Call& call) { return triples(call, {{0, moves, 3}}); }
Buffers receive(const Call& call) { return triples(call, {{0, has_written, 3}}); }
Buffers matched_receive(const Call& call) { return triples(call, {{0, has_written}}); }
Buffers send_receive(const Call& call) {
  return triples(call, {{0, moves, 3}, {5, has_written, 8}});
}
Buffers send_receive_replace(const Call& call) {
  return triples(call, {{0, moves, 3}, {0, has_written, 5}});
}

Buffers pack(const Call& call) {
  return with_packed(call, triples(call, {{0, moves}}),
                     call.address(3) + static_cast<HostAddress>(call.count_at(5)), has_written);
}
Buffers unpack(const Call& call) {
  return with_packed(call, triples(call, {{3, has_written}}),
                     call.address(0) + static_cast<HostAddress>(call.count_at(2)), moves);
}
Buffers reduce_local(const Call& call) {
  Buffers buffers = triples(call, {{1, computes}, {1, has_written}});
  add_buffer(buffers, call.address(0), call.count(2), call.handle(3), computes);
  return buffers;
}

Buffers put(const Call& call) { return send(call); }
Buffers get(const Call& call) { return receive(call); }
Buffers accumulate(const Call& call) { return triples(call, {{0, computes, 3}}); }
Buffers get_accumulate(const Call& call) {
  return call.handle(10) == call.abi->no_op
             ? triples(call, {{3, has_written, 6}})
             : triples(call, {{0, computes, 6}, {3, has_written, 6}});
}
Buffers fetch_and_op(const Call& call) {
  Buffers buffers;
  if (is_nobody(call, 3)) return buffers;
  if (call.handle(5) != call.abi->no_op)
    add_buffer(buffers, call.address(0), 1, call.handle(2), computes);
  add_buffer(buffers, call.address(1), 1, call.handle(2), has_written);
  return buffers;
}
Buffers compare_and_swap(const Call& call) {
  Buffers buffers;
  if (is_nobody(call, 4)) return buffers;
  add_buffer(buffers, call.address(0), 1, call.handle(3), moves);
  add_buffer(buffers, call.address(1), 1, call.handle(3), computes);
  add_buffer(buffers, call.address(2), 1, call.handle(3), has_written);
  return buffers;
}

Buffers file_read(const Call& call) { return triples(call, {{1, has_written}}); }
Buffers file_read_at(const Call& call) { return triples(call, {{2, has_written}}); }
Buffers file_write(const Call& call) { return triples(call, {{1, moves}}); }
Buffers file_write_at(const Call& call) { return triples(call, {{2, moves}}); }

}  // namespace ferry::check::mpi
