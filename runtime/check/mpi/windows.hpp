// One-sided operations, which last until their window is flushed or its epoch ends, and the
// windows' own memory. One mutex guards the table of windows, and is not held while the library
// runs.
#pragma once

#include "runtime/check/mpi/signatures.hpp"

namespace ferry::check::mpi {

enum class Request : std::uint8_t { none, after_window };

// These pass the call on. The numbers are the positions of arguments.
int follow_one_sided(Call& call, Signature* signature, std::size_t target, std::size_t window,
                     Request request);
/// For those that take a target's rank and a window.
int follow_flush(Call& call);
/// For those that take only the window.
int follow_flush_all(Call& call);
int follow_fence(Call& call);

int follow_window_create(Call& call);
int follow_window_allocate(Call& call);
int follow_window_attach(Call& call);
int follow_window_detach(Call& call);
int follow_window_free(Call& call);
/// For the calls after which a program may count on other processes' writes to its windows.
int follow_exposure_end(Call& call);

}  // namespace ferry::check::mpi
