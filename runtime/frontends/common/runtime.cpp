#include "runtime/frontends/common/runtime.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <future>
#include "runtime/base/error.hpp"
#include "runtime/base/fork.hpp"
#include "runtime/binary/loaded_object.hpp"
#include "runtime/device/backend/virtual_gpu.hpp"
#include "runtime/events/checker.hpp"
#include "runtime/frontends/common/driver_exit.hpp"
#include "runtime/frontends/common/glibc_function.hpp"
#include "runtime/frontends/common/kernel_faults.hpp"
#include "runtime/frontends/common/last_thread.hpp"
#include "runtime/frontends/common/signal_exit.hpp"
#include "runtime/frontends/common/unreached.hpp"
#include "runtime/frontends/gcc/host/host_program.hpp"
#include "runtime/frontends/gcc/origin.hpp"
#include "runtime/frontends/openacc/context.hpp"
#include "runtime/frontends/openmp/context.hpp"
#include "runtime/observers/observers.hpp"
#include "runtime/settings/spelling.hpp"
#include "runtime/source/fatal.hpp"
#include "runtime/tasks/open_graphs.hpp"
#include "threads/own_thread.hpp"

namespace ferry {
namespace {

/// The process that the platform serves. A child of vfork shares it, and must not close it.
std::atomic<pid_t> owner{0};
/// For the fork handler, which must not wait for `platform` to be initialised.
Platform* made_platform = nullptr;
/// In both parent and child, since either may be the one that uses a device.
std::atomic<bool> has_forked{false};

/// Beside libferry.so, wherever the tree has been moved.
std::filesystem::path plugin_directory() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&plugin_directory), &self);
  std::error_code ignored;
  return std::filesystem::weakly_canonical(self.dli_fname, ignored).parent_path() / "ferry";
}

void connect_checker(Settings& settings) {
  const auto connect = reinterpret_cast<decltype(&ferry_connect_checker)>(
      dlsym(RTLD_DEFAULT, "ferry_connect_checker"));
  if (connect == nullptr) return;
  static constexpr Checker::Questions questions{is_in_kernel, omp::shares_memory,
                                                gcc::may_be_unlisted_global};
  checker = connect(checker_version, &questions);
  if (checker == nullptr)
    throw Error(
        "the program was built with --check by another version of Ferry; run it without `ferry "
        "run`");
  if (settings.device && settings.device->plugin != "host" &&
      settings.device->plugin != virtual_gpu::device_name) {
    throw Error(
        "a program that was built with --check runs on the host device or the virtual GPU, but "
        "FERRY_DEVICE asks for {}",
        in_quotes(settings.device->plugin));
  }
  const bool is_for_gpu = dlsym(RTLD_DEFAULT, virtual_gpu::checked_build_symbol) != nullptr;
  if (!settings.device)
    settings.device = DeviceRequest{std::string(is_for_gpu ? virtual_gpu::device_name : "host")};
  settings.blocking = true;
  // It follows data by its device address, and runs where memory is plentiful.
  if (std::exchange(settings.oversubscribe, false)) settings.memory_limit.reset();
}

void lock_for_fork() {
  gcc::host_programs_mutex().lock();
  registry().mutex().lock();
  LoadedObject::listing.lock();
}

void unlock_after_fork() {
  LoadedObject::listing.unlock();
  registry().mutex().unlock();
  gcc::host_programs_mutex().unlock();
}

[[gnu::cold]] Platform* make_platform() {
  warn_of_misspelt_variables();
  Settings settings = Settings::read();
  connect_checker(settings);
  if (!settings.device) gcc::register_host_programs(registry());
  auto observer = make_observers(settings);
  auto* made =
      new Platform(std::move(settings), plugin_directory(), registry(), std::move(observer));
  owner.store(getpid());
  made_platform = made;
  last_thread::note_runtime();
  pthread_atfork(lock_for_fork, unlock_after_fork, [] {
    unlock_after_fork();
    ++fork_depth;
    owner.store(getpid());
    made_platform->after_fork();
  });
  return made;
}

void flush_output() {
  if (const auto flush_fortran_unit =
          reinterpret_cast<void (*)(int*)>(dlsym(RTLD_DEFAULT, "_gfortran_flush_i4"))) {
    // The thread that failed may be inside an I/O statement, and hold a unit's lock.
    const auto flush = std::make_shared<std::packaged_task<void()>>(
        [flush_fortran_unit] { flush_fortran_unit(nullptr); });
    const std::future<void> flushed = flush->get_future();
    OwnThread("flush", Runs::ferrys_code, [flush] { (*flush)(); }).detach();
    flushed.wait_for(std::chrono::seconds(2));
  }
  static_cast<void>(std::fflush(nullptr));
}

[[gnu::constructor]] void at_loading() {
  last_thread::note_first_thread();
  pthread_atfork([] { has_forked.store(true); }, nullptr, last_thread::note_first_thread);
}

/// After the program's own static destructors, whose calls belong in the profile too.
[[gnu::destructor]] void at_unloading() {
  const EntryPoint entry("at exit", Site::unknown);
  const InEntryPoint scope(entry);
  const bool is_from_signal = signal_exit::has_begun.load();
  if (is_from_signal) {
    signal_exit::limit_waiting();
  } else {
    driver_exit::release();
  }
  close_observers();
  if (made_platform == nullptr && !is_cut_short() && !has_forked.load() &&
      registry().generation() == 0) {
    warn_if_device_was_named();
  }
  if (!is_cut_short() || dlsym(RTLD_DEFAULT, "__kmpc_fork_call") == nullptr) return;
  // libomp's destructor would wait for the thread that failed, or crash those still at work. In
  // glibc a nested exit skips the libraries' destructors, and runs the handlers that are left.
  flush_output();
  std::exit(is_from_signal ? signal_exit::status() : 1);
}

/// For a driver that is about to shut down, before the programs are unregistered.
void finish_programs() {
  ProgramRegistry::Programs programs = registry().programs();
  std::ranges::reverse(programs);
  for (const auto& program : programs) platform().finish_program(*program);
}

/// Called once a device is open, so that the handler runs before the driver's own.
[[gnu::cold]] bool prepare_for_the_end() {
  if (platform().info(0).runs_host_code != 0) report_kernel_faults();

  return std::atexit([] {
           const bool driver_stays = driver_exit::hold_back();
           if (signal_exit::has_begun.load()) return;
           registry().keep_all();
           if (is_dying()) return;
           try {
             platform().finish();
             if (!driver_stays) finish_programs();
           } catch (const Error& error) {
             print_error({"at exit", Site::unknown}, error.what(), error.details());
             close_observers();
             flush_output();
             std::_Exit(1);
           }
         }) == 0;
}

void note_closing(const void* library) {
  // A child that has no platform to unlock things for it may have inherited the loader's lock.
  const bool is_usable =
      made_platform != nullptr ? !made_platform->is_forked() : !has_forked.load();
  if (is_usable && !is_cut_short()) gcc::forget_host_program(registry(), host_address(library));
}

}  // namespace

ProgramRegistry& registry() {
  static auto* const instance = new ProgramRegistry;
  return *instance;
}

void unregister_program(const void* owner_of_program) {
  if (signal_exit::has_begun.load()) return;
  // While the process exits, no device will catch up and run the destructors.
  if (const auto kept = registry().remove(owner_of_program); kept != nullptr && !is_dying())
    platform().finish_program(*kept);
}

Platform& platform() {
  static Platform* const instance = make_platform();
  return *instance;
}

Device& device(int number, Touches touches) {
  if (signal_exit::has_begun.load()) signal_exit::limit_waiting();
  static const bool runs_host_code = platform().info(0).runs_host_code != 0;
  // The variables of a library that has been closed lay where the heap may now be.
  const bool needs_programs = touches == Touches::anything || gcc::has_had_host_programs();
  if (runs_host_code && needs_programs && !platform().is_forked())
    gcc::register_host_programs(registry());
  Device& result = platform().device(number);
  [[maybe_unused]] static const bool prepared = prepare_for_the_end();
  // The program may hand what it learns to a library, on a thread that is new to the driver.
  result.backend().attach_thread();
  return result;
}

void shut_down_device(int number) {
  if (platform().open_device(number) != nullptr) graph::OpenGraph::all_leave_device(number);
  platform().shut_down(number);
}

bool is_cut_short() { return is_dying() || signal_exit::has_begun.load(); }

bool is_in_kernel() { return acc::is_in_region() || omp::is_in_region(); }

void close_observers() {
  if (owner.load() == getpid()) platform().close();
}

void unsupported(const EntryPoint& call, const char* feature) noexcept {
  die(call, text("Ferry does not support {}", feature));
}

}  // namespace ferry

/// Each library calls it to run its static destructors, just before the loader may unmap it.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): it is glibc's.
extern "C" void __cxa_finalize(void* library) {
  ferry::glibc_function<void(void*)>("__cxa_finalize")(library);
  ferry::fatal_on_error({"closing a library", ferry::Site::unknown},
                        [library] { ferry::note_closing(library); });
}
