// How operations start and complete: within their call, or through a request. One mutex guards the
// table of requests, and is not held while the library runs.
#pragma once

#include <memory>

#include "runtime/check/mpi/signatures.hpp"

namespace ferry::check::mpi {

/// Whether an operation's status tells how much of its buffer it has written.
enum class Length : std::uint8_t { whole, in_status };

/// The call's operation, which has been started; null if there is nothing to follow.
std::shared_ptr<Operation> start_operation(const Call& call, Signature* signature,
                                           bool outlasts_call);
void add_request(Handle request, std::shared_ptr<Operation> operation, Length length);

// These pass the call on. The numbers are the positions of arguments.
int follow_blocking(Call& call, Signature* signature);
int follow_with_status(Call& call, Signature* signature, std::size_t status);
int follow_nonblocking(Call& call, Signature* signature, std::size_t request, Length length);
int follow_persistent(Call& call, Signature* signature, std::size_t request, Length length);

int follow_start(Call& call);
int follow_start_all(Call& call);
int follow_request_free(Call& call);

int follow_wait(Call& call);
int follow_wait_all(Call& call);
int follow_wait_any(Call& call);
/// MPI_Testsome too.
int follow_wait_some(Call& call);
int follow_test(Call& call);
int follow_test_all(Call& call);
int follow_test_any(Call& call);
int follow_get_status(Call& call);

}  // namespace ferry::check::mpi
