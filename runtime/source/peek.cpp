#include "runtime/source/peek.hpp"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

namespace ferry {

__attribute__((no_sanitize("address", "thread", "undefined"))) HostAddress
peek_address(HostAddress place) {
  HostAddress word = 0;
  const iovec to{&word, sizeof word};
  const iovec from{to_pointer(place), sizeof word};
  const long bytes = syscall(SYS_process_vm_readv, gettid(), &to, 1UL, &from, 1UL, 0UL);
  if (bytes == sizeof word) return word;
  if (bytes >= 0 || errno == EFAULT) return 0;
  // Some containers forbid the call.
  return *static_cast<const volatile HostAddress*>(from.iov_base);
}

}  // namespace ferry
