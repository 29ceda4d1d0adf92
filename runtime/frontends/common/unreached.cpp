#include "runtime/frontends/common/unreached.hpp"

#include <dlfcn.h>

#include <cerrno>
#include <cstdlib>

#include "runtime/base/job.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/values.hpp"

namespace ferry {

void warn_if_device_was_named() {
  const char* device = std::getenv("FERRY_DEVICE");
  if (device == nullptr || trimmed(device).empty()) return;
  const bool has_libomp = dlsym(RTLD_DEFAULT, "__kmpc_fork_call") != nullptr;
  if (!has_libomp && dlsym(RTLD_DEFAULT, "GOMP_parallel") == nullptr) return;
  print_line(text(
      "warning: {}the device {} was asked for, but no construct or routine of {} reached Ferry, so "
      "it ran wholly on the host; {}",
      rank_prefix(), in_quotes(trimmed(device)), in_quotes(program_invocation_short_name),
      has_libomp ? "if it has target regions, build it with `ferry cc` or -fopenmp-targets"
                 : "if it has regions, build it with `ferry cc` and -fopenacc or -fopenmp"));
}

}  // namespace ferry
