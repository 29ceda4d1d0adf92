#include "runtime/frontends/common/runtime.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/kernel_faults.hpp"
#include "runtime/frontends/gcc/host_program.hpp"
#include "runtime/observers/observers.hpp"

namespace ferry {
namespace {

/// The process that made the platform. A forked child has none of its threads, and not its files.
std::atomic<pid_t> owner{0};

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
  auto observer = make_observers(settings);
  auto* made =
      new Platform(std::move(settings), plugin_directory(), registry(), std::move(observer));
  owner.store(getpid());
  return made;
}

/// After the program's own static destructors, whose calls belong in the profile too.
[[gnu::destructor]] void at_unloading() { close_observers(); }

/// Called once a device is open, so that the handler runs before the driver's own.
bool prepare_for_the_end() {
  if (platform().info(0).runs_host_code != 0) report_kernel_faults();

  return std::atexit([] {
           registry().keep_all();
           if (is_dying() || getpid() != owner.load()) return;
           try {
             platform().finish();
           } catch (const Error& error) {
             print_error({"at exit", Site::unknown}, error.what(), error.details());
             close_observers();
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
  [[maybe_unused]] static const bool prepared = prepare_for_the_end();
  return result;
}

void close_observers() {
  if (owner.load() == getpid()) platform().close();
}

void unsupported(const EntryPoint& call, const char* feature) noexcept {
  die(call, text("Ferry does not support {}", feature));
}

}  // namespace ferry
