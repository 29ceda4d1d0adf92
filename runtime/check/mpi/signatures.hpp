// Which arguments of each routine are its buffers. A nonblocking or persistent routine has those
// of the blocking one, and more after them.
#pragma once

#include "runtime/check/mpi/operation.hpp"

namespace ferry::check::mpi {

using enum LibraryUse;
using Signature = Buffers(const Call& call);

// Between two processes, and within one.
Signature send, receive, matched_receive, send_receive, send_receive_replace;
Signature pack, unpack, reduce_local;

// One-sided. The target's memory is not among the buffers.
Signature put, get, accumulate, get_accumulate, fetch_and_op, compare_and_swap;

// Files.
Signature file_read, file_read_at, file_write, file_write_at;

// Collective.
Signature broadcast, gather, gatherv, scatter, scatterv, allgather, allgatherv;
Signature alltoall, alltoallv, alltoallw;
Signature reduce, allreduce, exscan, reduce_scatter, reduce_scatter_block;
Signature neighbor_allgather, neighbor_allgatherv;
Signature neighbor_alltoall, neighbor_alltoallv, neighbor_alltoallw;

/// Adds nothing for a count of 0, whose other arguments may be anything.
void add_buffer(Buffers& buffers, HostAddress address, std::int64_t count, Handle datatype,
                LibraryUse use);

}  // namespace ferry::check::mpi
