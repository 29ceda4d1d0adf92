#include "runtime/frontends/common/runtime.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/base/error.hpp"
#include "runtime/frontends/gcc/host_program.hpp"
#include "runtime/observers/log.hpp"

namespace ferry {
namespace {

/// Beside libferry.so, wherever the tree has been moved.
std::filesystem::path plugin_directory() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&plugin_directory), &self);
  std::error_code ignored;
  return std::filesystem::weakly_canonical(self.dli_fname, ignored).parent_path() / "ferry";
}

[[gnu::cold]] Platform* make_platform() {
  Settings settings = Settings::read();
  if (!settings.device) gcc::register_host_programs(registry());
  auto log = make_log(settings.log);
  return new Platform(std::move(settings), plugin_directory(), registry(), std::move(log));
}

/// Called once a device is open, so that the handler runs before the driver's own.
bool finish_at_exit() {
  static const pid_t process = getpid();
  return std::atexit([] {
           registry().keep_all();
           // A forked child has none of the threads that would finish the work.
           if (is_dying() || getpid() != process) return;
           try {
             platform().finish();
           } catch (const Error& error) {
             print_line(text("error: at exit: {}", error.what()));
             static_cast<void>(std::fflush(nullptr));
             std::_Exit(1);
           }
         }) == 0;
}

}  // namespace

ProgramRegistry& registry() {
  static auto* const instance = new ProgramRegistry;
  return *instance;
}

Platform& platform() {
  static Platform* const instance = make_platform();
  return *instance;
}

Device& device(int number) {
  if (platform().info(number).runs_host_code != 0) gcc::register_host_programs(registry());
  Device& result = platform().device(number);
  [[maybe_unused]] static const bool registered = finish_at_exit();
  return result;
}

void unsupported(const char* call, const char* feature) noexcept {
  die(call, text("Ferry does not support {}", feature));
}

}  // namespace ferry
