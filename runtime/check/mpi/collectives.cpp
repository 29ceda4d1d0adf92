// The signatures of the collective routines. An argument that does not count on this process may be
// anything, so it is not looked at.
#include "runtime/check/hooks/next_function.hpp"
#include "runtime/check/mpi/signatures.hpp"

namespace ferry::check::mpi {
namespace {

/// For each block of a buffer, whether there is a process at its other end.
using Peers = std::vector<bool>;

struct Group {
  Group(const Call& call, std::size_t position) {
    const Handle communicator = call.handle(position);
    int inter = 0;
    FERRY_NEXT(PMPI_Comm_test_inter, int(Handle, int*))(communicator, &inter);
    FERRY_NEXT(PMPI_Comm_rank, int(Handle, int*))(communicator, &rank);
    FERRY_NEXT(PMPI_Comm_size, int(Handle, int*))(communicator, &size);
    is_inter = inter != 0;
    int others = size;
    if (is_inter) FERRY_NEXT(PMPI_Comm_remote_size, int(Handle, int*))(communicator, &others);
    peers.assign(static_cast<std::size_t>(others), true);
  }

  [[nodiscard]] Peers only_self() const {
    Peers result(peers.size());
    result.at(static_cast<std::size_t>(rank)) = true;
    return result;
  }
  [[nodiscard]] Peers all_but_self() const {
    Peers result = only_self();
    result.flip();
    return result;
  }

  int rank = 0;
  int size = 0;
  bool is_inter = false;
  Peers peers;
};

/// For a routine whose communicator follows its root.
struct RootedGroup : Group {
  RootedGroup(const Call& call, std::size_t position)
      : Group(call, position + 1),
        is_root(call.integer(position) == (is_inter ? call.abi->root : rank)),
        is_member(!is_inter || call.integer(position) >= 0) {}

  bool is_root;
  /// It has a part in the data. On an intercommunicator, the root's group has none.
  bool is_member;
};

struct Neighbors {
  Neighbors(const Call& call, std::size_t position) {
    const Handle communicator = call.handle(position);
    int topology = 0;
    int in = 0;
    int out = 0;
    FERRY_NEXT(PMPI_Topo_test, int(Handle, int*))(communicator, &topology);
    if (topology == call.abi->cartesian_topology) {
      int axes = 0;
      FERRY_NEXT(PMPI_Cartdim_get, int(Handle, int*))(communicator, &axes);
      for (int axis = 0; axis < axes; ++axis) {
        FERRY_NEXT(PMPI_Cart_shift, int(Handle, int, int, int*, int*))
        (communicator, axis, 1, &in, &out);
        sources.insert(sources.end(), {in != call.abi->proc_null, out != call.abi->proc_null});
      }
      destinations = sources;
      return;
    }
    if (topology == call.abi->graph_topology) {
      FERRY_NEXT(PMPI_Graph_neighbors_count, int(Handle, int, int*))
      (communicator, Group(call, position).rank, &in);
      out = in;
    } else if (topology > 0) {
      int is_weighted = 0;
      FERRY_NEXT(PMPI_Dist_graph_neighbors_count, int(Handle, int*, int*, int*))
      (communicator, &in, &out, &is_weighted);
    }
    sources.assign(static_cast<std::size_t>(in), true);
    destinations.assign(static_cast<std::size_t>(out), true);
  }

  Peers sources;
  Peers destinations;
};

/// How a buffer is divided, which decides the arguments that follow it.
enum class Blocks : std::uint8_t {
  /// A count and a datatype.
  even,
  /// Counts, displacements in elements, and a datatype.
  varied,
  /// Counts, displacements in bytes, and datatypes.
  typed,
  /// The same, but the displacements always have 64 bits.
  typed_far,
};

std::size_t arguments_of(Blocks blocks) { return blocks == Blocks::even ? 3 : 4; }

class Collector {
 public:
  explicit Collector(const Call& call) : call_(call) {}

  void add_whole(std::size_t position, LibraryUse use) {
    add_blocks(position, Blocks::even, {true}, use);
  }

  void add_blocks(std::size_t position, Blocks blocks, const Peers& peers, LibraryUse use) {
    const bool is_even = blocks == Blocks::even;
    const bool has_one_type = is_even || blocks == Blocks::varied;
    for (std::size_t peer = 0; peer < peers.size(); ++peer) {
      if (!peers[peer]) continue;
      const std::int64_t count =
          is_even ? call_.count(position + 1) : call_.count_at(position + 1, peer);
      if (count <= 0) continue;
      const std::size_t last = position + arguments_of(blocks) - 1;
      const Handle datatype = has_one_type ? call_.handle(last) : call_.handle_at(last, peer);
      std::int64_t offset = is_even ? static_cast<std::int64_t>(peer) * count
                            : blocks == Blocks::typed_far
                                ? call_.value_at<std::int64_t>(position + 2, peer)
                                : call_.count_at(position + 2, peer);
      if (has_one_type) offset *= layout_of(datatype)->extent;
      add_buffer(buffers_, call_.address(position) + static_cast<HostAddress>(offset), count,
                 datatype, use);
    }
  }

  Buffers take() { return std::move(buffers_); }

 private:
  const Call& call_;
  Buffers buffers_;
};

/// Between each member's buffer and the root's blocks, one way or the other.
Buffers rooted(const Call& call, std::size_t members, std::size_t roots, Blocks blocks) {
  const bool gathers = members < roots;
  const RootedGroup group(call, 3 + arguments_of(blocks));
  const bool is_in_place = group.is_member && call.is_in_place(members);
  Collector all(call);
  if (group.is_member && !is_in_place) all.add_whole(members, gathers ? moves : has_written);
  if (group.is_root) {
    all.add_blocks(roots, blocks, is_in_place ? group.all_but_self() : group.peers,
                   gathers ? has_written : moves);
  }
  return all.take();
}

Buffers gather_to_all(const Call& call, Blocks blocks) {
  const Group group(call, 3 + arguments_of(blocks));
  Collector all(call);
  if (call.is_in_place(0)) {
    all.add_blocks(3, blocks, group.only_self(), moves);
    all.add_blocks(3, blocks, group.all_but_self(), has_written);
  } else {
    all.add_whole(0, moves);
    all.add_blocks(3, blocks, group.peers, has_written);
  }
  return all.take();
}

Buffers exchange_with_all(const Call& call, Blocks blocks) {
  const std::size_t results = arguments_of(blocks);
  const Group group(call, 2 * results);
  const bool is_in_place = call.is_in_place(0);
  const Peers peers = is_in_place ? group.all_but_self() : group.peers;
  Collector all(call);
  all.add_blocks(is_in_place ? results : 0, blocks, peers, moves);
  all.add_blocks(results, blocks, peers, has_written);
  return all.take();
}

Buffers gather_from_neighbors(const Call& call, Blocks blocks) {
  const Neighbors neighbors(call, 3 + arguments_of(blocks));
  Collector all(call);
  if (std::ranges::count(neighbors.destinations, true) > 0) all.add_whole(0, moves);
  all.add_blocks(3, blocks, neighbors.sources, has_written);
  return all.take();
}

Buffers exchange_with_neighbors(const Call& call, Blocks blocks) {
  const Neighbors neighbors(call, 2 * arguments_of(blocks));
  Collector all(call);
  all.add_blocks(0, blocks, neighbors.destinations, moves);
  all.add_blocks(arguments_of(blocks), blocks, neighbors.sources, has_written);
  return all.take();
}

/// They all start with the operands, the results, a count and a datatype.
Buffers reduction(const Call& call, std::int64_t operands, std::int64_t results) {
  Buffers buffers;
  add_buffer(buffers, call.address(call.is_in_place(0) ? 1 : 0), operands, call.handle(3),
             computes);
  add_buffer(buffers, call.address(1), results, call.handle(3), has_written);
  return buffers;
}

}  // namespace

Buffers broadcast(const Call& call) {
  const RootedGroup group(call, 3);
  Collector all(call);
  if (group.is_root || group.is_member) all.add_whole(0, group.is_root ? moves : has_written);
  return all.take();
}

Buffers gather(const Call& call) { return rooted(call, 0, 3, Blocks::even); }
Buffers gatherv(const Call& call) { return rooted(call, 0, 3, Blocks::varied); }
Buffers scatter(const Call& call) { return rooted(call, 3, 0, Blocks::even); }
Buffers scatterv(const Call& call) { return rooted(call, 4, 0, Blocks::varied); }
Buffers allgather(const Call& call) { return gather_to_all(call, Blocks::even); }
Buffers allgatherv(const Call& call) { return gather_to_all(call, Blocks::varied); }
Buffers alltoall(const Call& call) { return exchange_with_all(call, Blocks::even); }
Buffers alltoallv(const Call& call) { return exchange_with_all(call, Blocks::varied); }
Buffers alltoallw(const Call& call) { return exchange_with_all(call, Blocks::typed); }

Buffers neighbor_allgather(const Call& call) { return gather_from_neighbors(call, Blocks::even); }
Buffers neighbor_allgatherv(const Call& call) {
  return gather_from_neighbors(call, Blocks::varied);
}
Buffers neighbor_alltoall(const Call& call) { return exchange_with_neighbors(call, Blocks::even); }
Buffers neighbor_alltoallv(const Call& call) {
  return exchange_with_neighbors(call, Blocks::varied);
}
Buffers neighbor_alltoallw(const Call& call) {
  return exchange_with_neighbors(call, Blocks::typed_far);
}

Buffers reduce(const Call& call) {
  const RootedGroup group(call, 5);
  return reduction(call, group.is_member ? call.count(2) : 0, group.is_root ? call.count(2) : 0);
}

Buffers allreduce(const Call& call) { return reduction(call, call.count(2), call.count(2)); }

Buffers exscan(const Call& call) {
  return reduction(call, call.count(2), Group(call, 5).rank == 0 ? 0 : call.count(2));
}

Buffers reduce_scatter(const Call& call) {
  const Group group(call, 5);
  std::int64_t total = 0;
  for (int rank = 0; rank < group.size; ++rank)
    total += call.count_at(2, static_cast<std::size_t>(rank));
  return reduction(call, total, call.count_at(2, static_cast<std::size_t>(group.rank)));
}

Buffers reduce_scatter_block(const Call& call) {
  return reduction(call, Group(call, 5).size * call.count(2), call.count(2));
}

}  // namespace ferry::check::mpi
