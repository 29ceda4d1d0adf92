#include "runtime/observers/output_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "runtime/base/error.hpp"
#include "runtime/base/job.hpp"

namespace ferry {
namespace {

template <class Number>
std::string numbered(std::filesystem::path path, Number number) {
  return path.replace_extension(text(".{}{}", number, path.extension().native()));
}

/// If the standard output or error is closed, what the program prints must not land in the file.
int open_above_standard_streams(const std::string& path, int flags) {
  const int first = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
  if (first < 0 || first > STDERR_FILENO) return first;
  const int moved = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(first);
  return moved;
}

bool is_from_this_run(const std::string& path) {
  constexpr std::size_t other_header_bytes = 128;
  const std::string run = json_text(run_id());
  std::string start(other_header_bytes + run.size(), '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  const std::size_t key = start.find(R"("run":)");
  return key != std::string::npos && start.find(run, key) != std::string::npos;
}

}  // namespace

bool OutputFile::is_stream(const std::string& name) {
  std::error_code ignored;
  // These may lead to a file that the shell has opened for other output too.
  return name.starts_with("/dev/std") || name.starts_with("/dev/fd/") ||
         std::filesystem::is_other(name, ignored);
}

void OutputFile::prepare(const std::string& name, const char* purpose, std::string_view text) {
  OutputFile file(name, purpose, Unopened{});
  if (!file.is_stream_ && file.take(file.path_)) file.replace(text, true);
}

OutputFile::OutputFile(const std::string& name, const char* purpose, Unopened /*tag*/)
    : path_(name), purpose_(purpose), is_stream_(is_stream(name)), process_(getpid()) {
  if (const auto rank = world_rank(); rank && !is_stream_) path_ = numbered(path_, *rank);
}

OutputFile::OutputFile(const std::string& name, const char* purpose)
    : OutputFile(name, purpose, Unopened{}) {
  const std::string wanted = path_;
  if (take(wanted)) return;
  suffix_ = std::to_string(process_);
  // A process keeps its id through exec.
  for (int count = 2; !take(numbered(wanted, suffix_)); ++count)
    suffix_ = text("{}-{}", process_, count);
  print_line(text("note: {}the {} of {} goes to {}, since another process or program has {}",
                  rank_prefix(), purpose_, in_quotes(program_invocation_short_name),
                  in_quotes(path_), in_quotes(wanted)));
}

OutputFile::~OutputFile() {
  if (is_open()) close(descriptor_);
}

bool OutputFile::take(const std::string& path) {
  const int file = open_above_standard_streams(path, O_CREAT | (is_stream_ ? O_APPEND : 0));
  if (file < 0)
    throw Error("cannot write the {} to {}: {}", purpose_, in_quotes(path), std::strerror(errno));
  if (!is_stream_ &&
      ((flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) || is_from_this_run(path))) {
    close(file);
    return false;
  }
  descriptor_ = file;
  fstat(descriptor_, &status_);
  path_ = path;
  std::error_code ignored;
  absolute_path_ = std::filesystem::absolute(path_, ignored);
  return true;
}

Json OutputFile::blank_header() {
  const auto rank = world_rank();
  return {{"format", 1}, {"rank", rank ? Json(*rank) : Json()}};
}

Json OutputFile::header() const {
  Json keys = blank_header();
  keys["run"] = run_id();
  if (!suffix_.empty()) keys["process"] = suffix_;
  return keys;
}

/// The size counts too, since a new file may get the inode of one that was deleted.
bool OutputFile::is_open() const {
  struct stat now{};
  return fstat(descriptor_, &now) == 0 && now.st_dev == status_.st_dev &&
         now.st_ino == status_.st_ino && (is_stream_ || now.st_size == status_.st_size);
}

bool OutputFile::reopen() {
  // A named pipe has lost its reader by now, and would wait for another.
  descriptor_ = open_above_standard_streams(absolute_path_, O_NONBLOCK);
  if (!is_open()) {
    if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
    return false;
  }
  if (!is_stream_) flock(descriptor_, LOCK_EX | LOCK_NB);
  return fcntl(descriptor_, F_SETFL, is_stream_ ? O_APPEND : 0) == 0;
}

/// The file then ends with the text.
bool OutputFile::write(std::string text, off_t offset) {
  if (!is_open() && !reopen()) {
    report("the program has closed it, or something else has changed it");
    stopped_ = true;
    return false;
  }
  const off_t end = offset + std::ssize(text);
  // The process may be killed before the rest of the old contents is cut off.
  constexpr off_t most_padding = off_t{1} << 16U;
  const bool shrinks = !is_stream_ && end < status_.st_size;
  if (shrinks)
    text.append(static_cast<std::size_t>(std::min(most_padding, status_.st_size - end)), ' ');
  std::string_view rest = text;
  while (!rest.empty()) {
    const ssize_t written = is_stream_ ? ::write(descriptor_, rest.data(), rest.size())
                                       : pwrite(descriptor_, rest.data(), rest.size(), offset);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) break;
    rest.remove_prefix(static_cast<std::size_t>(written));
    offset += written;
  }
  const bool succeeded = rest.empty() && (!shrinks || ftruncate(descriptor_, end) == 0);
  if (!succeeded) report(std::strerror(errno));
  fstat(descriptor_, &status_);
  return succeeded;
}

void OutputFile::report(const char* problem) {
  if (std::exchange(has_failed_, true)) return;
  print_line(text("error: {}could not write all of the {} to {}: {}", rank_prefix(), purpose_,
                  in_quotes(path_), problem));
}

void OutputFile::append(std::string_view text, std::string_view ending, bool last) {
  if (stopped_ || getpid() != process_) return;
  stopped_ = is_stream_ && last;
  std::string whole(text);
  if (!is_stream_ || last) whole += ending;
  if (write(std::move(whole), length_)) {
    length_ += std::ssize(text);
    if (!last) unfinished_ending_ = ending;
  } else if (!std::exchange(stopped_, true) && length_ > 0 && !is_stream_) {
    write(unfinished_ending_, length_);
  }
}

void OutputFile::replace(std::string_view text, bool last) {
  if (!stopped_ && getpid() == process_ && (last || !is_stream_)) write(std::string(text), 0);
}

}  // namespace ferry
