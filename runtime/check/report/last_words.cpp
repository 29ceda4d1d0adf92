#include "runtime/check/report/last_words.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

#include "runtime/base/text.hpp"
#include "runtime/check/report/findings.hpp"

namespace ferry::check {
namespace {

/// Made in advance and kept off the heap, which may be what is broken. Newer words go into the
/// other of the two.
struct LastWords {
  std::array<char, 16384> text;
  std::size_t size;
  pid_t process;
};
std::array<LastWords, 2> prepared_words;
std::atomic<const LastWords*> last_words{nullptr};
std::array<struct sigaction, NSIG> displaced_handlers;

void put_out(std::string_view text) {
  [[maybe_unused]] const ssize_t done = write(STDERR_FILENO, text.data(), text.size());
}

/// Whether the process is lost. A handler may recover; one that gives up restores the default.
bool pass_signal_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction& earlier = displaced_handlers[static_cast<std::size_t>(signal)];
  if (earlier.sa_handler == SIG_DFL) return true;
  if (earlier.sa_handler == SIG_IGN) return info->si_code > 0;
  if ((static_cast<unsigned>(earlier.sa_flags) & SA_RESETHAND) != 0)
    static_cast<void>(std::signal(signal, SIG_DFL));
  if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
  struct sigaction now{};
  sigaction(signal, nullptr, &now);
  return now.sa_handler == SIG_DFL;
}

void on_crash(int signal, siginfo_t* info, void* context) {
  if (!pass_signal_on(signal, info, context)) return;
  const LastWords* words = last_words.load();
  if (words == nullptr || words->process != getpid()) {
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(raise(signal));
    return;
  }
  put_out("ferry: error: the program has crashed with SIG");
  put_out(sigabbrev_np(signal));
  put_out("; mend the first finding, which may be why\n");
  say_last_words();
  _exit(status_with_findings);
}

bool catch_crashes() {
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    struct sigaction own{};
    own.sa_sigaction = on_crash;
    own.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(signal, &own, &displaced_handlers.at(static_cast<std::size_t>(signal)));
  }
  return true;
}

}  // namespace

void set_last_words(const std::vector<std::string>& lines) {
  LastWords& words = prepared_words.at(last_words.load() == prepared_words.data() ? 1 : 0);
  std::string all;
  // The last line has the count, so it is the earlier ones that give way.
  for (std::size_t index = lines.size(); index-- > 0;) {
    const std::string next = text("ferry: {}\n", escaped(lines[index]));
    if (all.size() + next.size() <= words.text.size()) all.insert(0, next);
  }
  words.size = all.copy(words.text.data(), all.size());
  words.process = getpid();
  last_words.store(&words);
  [[maybe_unused]] static const bool is_catching = catch_crashes();
}

void say_last_words() {
  const LastWords* words = last_words.exchange(nullptr);
  if (words != nullptr && words->process == getpid()) put_out({words->text.data(), words->size});
}

}  // namespace ferry::check
