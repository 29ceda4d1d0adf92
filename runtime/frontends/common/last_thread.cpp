#include "runtime/frontends/common/last_thread.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>
#include <thread>

#include "runtime/base/proc_file.hpp"
#include "runtime/source/fatal.hpp"
#include "runtime/tasks/open_graphs.hpp"
#include "threads/own_thread.hpp"

namespace ferry::last_thread {
namespace {

enum Fact : std::uint8_t { first_thread_is_gone = 1, has_runtime = 2 };
constinit std::atomic<unsigned> facts{0};

/// The line reads "ID (NAME) STATE ...". The threads that an OpenMP runtime starts for one of
/// Ferry's inherit its name, and the main thread stays as a zombie.
bool is_programs(const std::filesystem::path& task) {
  const std::string line = read_proc_file((task / "stat").c_str());
  const std::size_t name_end = line.rfind(") ");
  // It has just ended, and may have started another first.
  if (name_end == std::string::npos) return true;
  return !std::string_view(line).substr(line.find('(') + 1).starts_with(own_thread_prefix) &&
         line[name_end + 2] != 'Z';
}

bool program_goes_on() {
  if (graph::OpenGraph::any_has_work()) return true;
  std::error_code error;
  for (std::filesystem::directory_iterator task("/proc/self/task", error), end;
       !error && task != end; task.increment(error)) {
    if (is_programs(task->path())) return true;
  }
  return static_cast<bool>(error);
}

void watch(const sigset_t& programs_mask) {
  // Twice, since a listing can miss a thread while others come and go.
  for (int quiet_rounds = 0; quiet_rounds < 2;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(quiet_rounds == 0 ? 50 : 1));
    quiet_rounds = program_goes_on() ? 0 : quiet_rounds + 1;
  }
  pthread_sigmask(SIG_SETMASK, &programs_mask, nullptr);
  std::exit(0);
}

void learn(Fact fact) {
  const unsigned before = facts.fetch_or(fact);
  if ((before & fact) != 0 || (before | fact) != (first_thread_is_gone | has_runtime)) return;
  sigset_t mask;
  pthread_sigmask(SIG_SETMASK, nullptr, &mask);
  fatal_on_error({"end of the main thread", Site::unknown}, [&] {
    OwnThread("watch", Runs::programs_code, [mask] { watch(mask); }).detach();
  });
}

}  // namespace

void note_first_thread() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* /*value*/) { learn(first_thread_is_gone); });
    return made;
  }();
  facts &= has_runtime;
  pthread_setspecific(key, &facts);
}

void note_runtime() { learn(has_runtime); }

}  // namespace ferry::last_thread
