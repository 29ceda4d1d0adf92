// MPI's routines that use the program's buffers, or say when that use ends. Each stands in front of
// the library's, under its profiling name too, which is how Fortran's bindings reach it.
#include <atomic>

#include "runtime/check/hooks/next_function.hpp"
#include "runtime/check/mpi/requests.hpp"
#include "runtime/check/mpi/windows.hpp"
#include "runtime/check/report/last_words.hpp"

namespace ferry::check::mpi {
namespace {

struct Symbol {
  const Routine& routine;
  const char* name;
  std::atomic<Call::Function*> next{nullptr};
};

using Word = std::uint64_t;

[[gnu::noinline]] int enter(Symbol& symbol, const std::array<Word, 6>& registers,
                            const StackWords& stack, const void* caller) {
  if (symbol.next.load() == nullptr) symbol.next.store(next_function<Call::Function>(symbol.name));
  return intercept({symbol.routine, symbol.next.load(),
                    std::string_view(symbol.name).ends_with("_c"), host_address(caller), registers,
                    stack});
}

int follow_type_free(Call& call) {
  if (call.address(0) != 0) forget_layout(call.handle_at(0));
  return call.forward();
}

int follow_abort(Call& call) {
  say_last_words();
  return call.forward();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are MPI's.
#define FERRY_MPI_SYMBOL(name, routine)                                                   \
  extern "C" int name(Word a, Word b, Word c, Word d, Word e, Word f, StackWords stack) { \
    static constinit Symbol symbol{routine, #name};                                       \
    return enter(symbol, {a, b, c, d, e, f}, stack, __builtin_return_address(0));         \
  }
#define FERRY_MPI_ROUTINE(name, wait, ...)                                                  \
  constexpr Routine routine_##name{                                                         \
      {"MPI_" #name, wait}, "MPI_" #name " reads", "MPI_" #name " writes", [](Call& call) { \
        return __VA_ARGS__;                                                                 \
      }};                                                                                   \
  FERRY_MPI_SYMBOL(MPI_##name, routine_##name)                                              \
  FERRY_MPI_SYMBOL(PMPI_##name, routine_##name)
#define FERRY_MPI_PLAIN(name, follow) FERRY_MPI_ROUTINE(name, "", follow(call))
// With its form for large counts.
#define FERRY_MPI_COUNTED(name, wait, ...)         \
  FERRY_MPI_ROUTINE(name, wait, __VA_ARGS__)       \
  FERRY_MPI_SYMBOL(MPI_##name##_c, routine_##name) \
  FERRY_MPI_SYMBOL(PMPI_##name##_c, routine_##name)

// The numbers are the positions of arguments, from 0.
#define FERRY_MPI_BLOCKING(name, signature) \
  FERRY_MPI_COUNTED(name, "", follow_blocking(call, signature))
#define FERRY_MPI_WITH_STATUS(name, signature, status) \
  FERRY_MPI_COUNTED(name, "", follow_with_status(call, signature, status))
#define FERRY_MPI_NONBLOCKING(name, signature, request, length) \
  FERRY_MPI_COUNTED(name, "`MPI_Wait`",                         \
                    follow_nonblocking(call, signature, request, Length::length))
#define FERRY_MPI_PERSISTENT(name, signature, request, length) \
  FERRY_MPI_COUNTED(name, "", follow_persistent(call, signature, request, Length::length))
#define FERRY_MPI_SEND(name, nonblocking)            \
  FERRY_MPI_BLOCKING(name, send)                     \
  FERRY_MPI_NONBLOCKING(nonblocking, send, 6, whole) \
  FERRY_MPI_PERSISTENT(name##_init, send, 6, whole)
// Before MPI 4, Open MPI has the persistent ones as an extension.
#define FERRY_MPI_COLLECTIVE(name, nonblocking, signature, arguments)  \
  FERRY_MPI_BLOCKING(name, signature)                                  \
  FERRY_MPI_NONBLOCKING(nonblocking, signature, arguments, whole)      \
  FERRY_MPI_PERSISTENT(name##_init, signature, (arguments) + 1, whole) \
  FERRY_MPI_SYMBOL(MPIX_##name##_init, routine_##name##_init)          \
  FERRY_MPI_SYMBOL(PMPIX_##name##_init, routine_##name##_init)
#define FERRY_MPI_ONE_SIDED(name, signature, target, window)                       \
  FERRY_MPI_COUNTED(name, "`MPI_Win_flush_local` or the call that ends the epoch", \
                    follow_one_sided(call, signature, target, window, Request::none))
#define FERRY_MPI_ONE_SIDED_REQUEST(name, signature, target, window) \
  FERRY_MPI_COUNTED(name, "`MPI_Wait`",                              \
                    follow_one_sided(call, signature, target, window, Request::after_window))

FERRY_MPI_SEND(Send, Isend)
FERRY_MPI_SEND(Bsend, Ibsend)
FERRY_MPI_SEND(Rsend, Irsend)
FERRY_MPI_SEND(Ssend, Issend)
FERRY_MPI_WITH_STATUS(Recv, receive, 6)
FERRY_MPI_NONBLOCKING(Irecv, receive, 6, in_status)
FERRY_MPI_PERSISTENT(Recv_init, receive, 6, in_status)
FERRY_MPI_WITH_STATUS(Mrecv, matched_receive, 4)
FERRY_MPI_NONBLOCKING(Imrecv, matched_receive, 4, in_status)
FERRY_MPI_WITH_STATUS(Sendrecv, send_receive, 11)
FERRY_MPI_WITH_STATUS(Sendrecv_replace, send_receive_replace, 8)
// MPICH 4.0 leaves the status of these two unset.
FERRY_MPI_NONBLOCKING(Isendrecv, send_receive, 11, whole)
FERRY_MPI_NONBLOCKING(Isendrecv_replace, send_receive_replace, 8, whole)
FERRY_MPI_BLOCKING(Pack, pack)
FERRY_MPI_BLOCKING(Unpack, unpack)
FERRY_MPI_BLOCKING(Reduce_local, reduce_local)

FERRY_MPI_COLLECTIVE(Bcast, Ibcast, broadcast, 5)
FERRY_MPI_COLLECTIVE(Gather, Igather, gather, 8)
FERRY_MPI_COLLECTIVE(Gatherv, Igatherv, gatherv, 9)
FERRY_MPI_COLLECTIVE(Scatter, Iscatter, scatter, 8)
FERRY_MPI_COLLECTIVE(Scatterv, Iscatterv, scatterv, 9)
FERRY_MPI_COLLECTIVE(Allgather, Iallgather, allgather, 7)
FERRY_MPI_COLLECTIVE(Allgatherv, Iallgatherv, allgatherv, 8)
FERRY_MPI_COLLECTIVE(Alltoall, Ialltoall, alltoall, 7)
FERRY_MPI_COLLECTIVE(Alltoallv, Ialltoallv, alltoallv, 9)
FERRY_MPI_COLLECTIVE(Alltoallw, Ialltoallw, alltoallw, 9)
FERRY_MPI_COLLECTIVE(Reduce, Ireduce, reduce, 7)
FERRY_MPI_COLLECTIVE(Allreduce, Iallreduce, allreduce, 6)
FERRY_MPI_COLLECTIVE(Scan, Iscan, allreduce, 6)
FERRY_MPI_COLLECTIVE(Exscan, Iexscan, exscan, 6)
FERRY_MPI_COLLECTIVE(Reduce_scatter, Ireduce_scatter, reduce_scatter, 6)
FERRY_MPI_COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, reduce_scatter_block, 6)
FERRY_MPI_COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, neighbor_allgather, 7)
FERRY_MPI_COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, neighbor_allgatherv, 8)
FERRY_MPI_COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, neighbor_alltoall, 7)
FERRY_MPI_COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, neighbor_alltoallv, 9)
FERRY_MPI_COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, neighbor_alltoallw, 9)

FERRY_MPI_ROUTINE(Start, "`MPI_Wait`", follow_start(call))
FERRY_MPI_ROUTINE(Startall, "`MPI_Waitall`", follow_start_all(call))
FERRY_MPI_PLAIN(Wait, follow_wait)
FERRY_MPI_PLAIN(Waitall, follow_wait_all)
FERRY_MPI_PLAIN(Waitany, follow_wait_any)
FERRY_MPI_PLAIN(Waitsome, follow_wait_some)
FERRY_MPI_PLAIN(Test, follow_test)
FERRY_MPI_PLAIN(Testall, follow_test_all)
FERRY_MPI_PLAIN(Testany, follow_test_any)
FERRY_MPI_PLAIN(Testsome, follow_wait_some)
FERRY_MPI_PLAIN(Request_get_status, follow_get_status)
FERRY_MPI_PLAIN(Request_free, follow_request_free)
FERRY_MPI_PLAIN(Type_free, follow_type_free)
FERRY_MPI_PLAIN(Abort, follow_abort)

FERRY_MPI_ONE_SIDED(Put, put, 3, 7)
FERRY_MPI_ONE_SIDED(Get, get, 3, 7)
FERRY_MPI_ONE_SIDED(Accumulate, accumulate, 3, 8)
FERRY_MPI_ONE_SIDED(Get_accumulate, get_accumulate, 6, 11)
FERRY_MPI_ONE_SIDED(Fetch_and_op, fetch_and_op, 3, 6)
FERRY_MPI_ONE_SIDED(Compare_and_swap, compare_and_swap, 4, 6)
FERRY_MPI_ONE_SIDED_REQUEST(Rput, put, 3, 7)
FERRY_MPI_ONE_SIDED_REQUEST(Rget, get, 3, 7)
FERRY_MPI_ONE_SIDED_REQUEST(Raccumulate, accumulate, 3, 8)
FERRY_MPI_ONE_SIDED_REQUEST(Rget_accumulate, get_accumulate, 6, 11)
FERRY_MPI_PLAIN(Win_flush, follow_flush)
FERRY_MPI_PLAIN(Win_flush_local, follow_flush)
FERRY_MPI_PLAIN(Win_unlock, follow_flush)
FERRY_MPI_PLAIN(Win_flush_all, follow_flush_all)
FERRY_MPI_PLAIN(Win_flush_local_all, follow_flush_all)
FERRY_MPI_PLAIN(Win_unlock_all, follow_flush_all)
FERRY_MPI_PLAIN(Win_complete, follow_flush_all)
FERRY_MPI_PLAIN(Win_fence, follow_fence)
FERRY_MPI_COUNTED(Win_create, "", follow_window_create(call))
FERRY_MPI_COUNTED(Win_allocate, "", follow_window_allocate(call))
FERRY_MPI_COUNTED(Win_allocate_shared, "", follow_window_allocate(call))
FERRY_MPI_PLAIN(Win_attach, follow_window_attach)
FERRY_MPI_PLAIN(Win_detach, follow_window_detach)
FERRY_MPI_PLAIN(Win_free, follow_window_free)
FERRY_MPI_PLAIN(Win_wait, follow_exposure_end)
FERRY_MPI_PLAIN(Win_test, follow_exposure_end)
FERRY_MPI_PLAIN(Win_sync, follow_exposure_end)
FERRY_MPI_PLAIN(Barrier, follow_exposure_end)

FERRY_MPI_WITH_STATUS(File_read, file_read, 4)
FERRY_MPI_WITH_STATUS(File_read_all, file_read, 4)
FERRY_MPI_WITH_STATUS(File_read_ordered, file_read, 4)
FERRY_MPI_WITH_STATUS(File_read_shared, file_read, 4)
FERRY_MPI_WITH_STATUS(File_read_at, file_read_at, 5)
FERRY_MPI_WITH_STATUS(File_read_at_all, file_read_at, 5)
FERRY_MPI_BLOCKING(File_write, file_write)
FERRY_MPI_BLOCKING(File_write_all, file_write)
FERRY_MPI_BLOCKING(File_write_ordered, file_write)
FERRY_MPI_BLOCKING(File_write_shared, file_write)
FERRY_MPI_BLOCKING(File_write_at, file_write_at)
FERRY_MPI_BLOCKING(File_write_at_all, file_write_at)
// NOLINTEND(readability-identifier-naming)

}  // namespace ferry::check::mpi
