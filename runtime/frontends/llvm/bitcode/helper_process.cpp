#include "runtime/frontends/llvm/bitcode/helper_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "runtime/base/error.hpp"
#include "runtime/base/on_exit.hpp"
#include "runtime/base/values.hpp"

namespace ferry::clang::bitcode {
namespace {

/// Not a pipe, which could raise SIGPIPE, and stays open in any child that another thread forks.
class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("ferry-llvm", MFD_CLOEXEC)) {
    // It must not have the number of a stream that the process has closed.
    if (const int low = descriptor_; low >= 0 && low <= STDERR_FILENO) {
      descriptor_ = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
      close(low);
    }
    if (descriptor_ < 0) throw Error("cannot make a file in memory: {}", std::strerror(errno));
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  void fill(std::span<const std::byte> bytes) const {
    for (off_t place = 0; !bytes.empty();) {
      const ssize_t count =
          TEMP_FAILURE_RETRY(pwrite(descriptor_, bytes.data(), bytes.size(), place));
      if (count < 0) throw Error("cannot write a file in memory: {}", std::strerror(errno));
      bytes = bytes.subspan(static_cast<std::size_t>(count));
      place += count;
    }
  }

  [[nodiscard]] std::vector<char> contents() const {
    std::vector<char> all;
    std::array<char, 4096> part{};
    while (true) {
      const ssize_t count =
          TEMP_FAILURE_RETRY(pread(descriptor_, part.data(), part.size(), std::ssize(all)));
      if (count <= 0) return all;
      all.insert(all.end(), part.begin(), part.begin() + count);
    }
  }

 private:
  int descriptor_;
};

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// Nothing that would preload Ferry or a tool into it, or make it one of a job's ranks.
std::vector<std::string> helper_environment() {
  const char* path = std::getenv("LD_LIBRARY_PATH");
  if (path == nullptr) return {};
  return {text("LD_LIBRARY_PATH={}", path)};
}

/// Unlike fork, posix_spawn copies no memory and runs none of the handlers that MPI, CUDA's driver
/// and Ferry have registered.
pid_t spawn(const std::vector<std::string>& command, const std::array<MemoryFile, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const OnExit release([&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  });
  int number = 0;
  for (const MemoryFile& stream : streams)
    posix_spawn_file_actions_adddup2(&actions, stream.descriptor(), number++);
#if __GLIBC_PREREQ(2, 34)
  posix_spawn_file_actions_addclosefrom_np(&actions, number);
#endif
  // A signal to the process group is the program's business. The helper ends if the program does.
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigmask(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int error =
      posix_spawn(&child, command.front().c_str(), &actions, &attributes,
                  pointers_to(command).data(), pointers_to(helper_environment()).data());
  if (error != 0)
    throw Error("cannot run {}: {}", in_quotes(command.front()), std::strerror(error));
  return child;
}

/// If SIGCHLD is ignored, or its handler reaps all children, this fails, but only once the child
/// has ended.
std::string wait_for(pid_t child) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child) return "it ended without a word";
  if (WIFSIGNALED(status))
    return text("it was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  return text("it ended with status {}", WEXITSTATUS(status));
}

}  // namespace

HelperOutcome run_helper(const std::vector<std::string>& command,
                         std::span<const std::byte> input) {
  const std::array<MemoryFile, 3> streams;
  streams[STDIN_FILENO].fill(input);
  const std::string ending = wait_for(spawn(command, streams));
  const std::vector<char> errors = streams[STDERR_FILENO].contents();
  const std::string_view printed = trimmed({errors.data(), errors.size()});
  constexpr std::size_t longest = 400;
  return {.output = streams[STDOUT_FILENO].contents(),
          .complaint = printed.empty()
                           ? ending
                           : std::string(printed.substr(0, std::min(printed.find('\n'), longest)))};
}

}  // namespace ferry::clang::bitcode
