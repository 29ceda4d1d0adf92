#include "runtime/observers/output_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "runtime/base/error.hpp"
#include "runtime/base/job.hpp"

namespace ferry {
namespace {

template <class Number>
std::string numbered(std::filesystem::path path, Number number) {
  return path.replace_extension(text(".{}{}", number, path.extension().native()));
}

}  // namespace

bool OutputFile::is_stream(const std::string& name) {
  std::error_code ignored;
  // These may lead to a file that the shell has opened for other output too.
  return name.starts_with("/dev/std") || name.starts_with("/dev/fd/") ||
         std::filesystem::is_other(name, ignored);
}

OutputFile::OutputFile(const std::string& name, const char* purpose)
    : path_(name), purpose_(purpose), is_stream_(is_stream(name)), process_(getpid()) {
  const auto open_it = [this] {
    descriptor_ =
        open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (is_stream_ ? O_APPEND : 0), 0666);
    if (descriptor_ < 0)
      throw Error("cannot write the {} to {}: {}", purpose_, in_quotes(path_),
                  std::strerror(errno));
  };
  if (const auto rank = world_rank(); rank && !is_stream_) path_ = numbered(path_, *rank);
  open_it();
  if (is_stream_ || flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(descriptor_);
  path_ = numbered(path_, process_);
  open_it();
}

OutputFile::~OutputFile() { close(descriptor_); }

bool OutputFile::write_all(std::string_view text, off_t offset) const {
  while (!text.empty()) {
    const ssize_t written = is_stream_ ? ::write(descriptor_, text.data(), text.size())
                                       : pwrite(descriptor_, text.data(), text.size(), offset);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    text.remove_prefix(static_cast<std::size_t>(written));
    offset += written;
  }
  return true;
}

void OutputFile::write(std::string_view text, std::string_view ending, bool last) {
  if (stopped_ || getpid() != process_) return;
  stopped_ = is_stream_ && last;
  std::string whole(text);
  if (!is_stream_ || last) whole += ending;
  const bool emptied = is_stream_ || length_ > 0 || ftruncate(descriptor_, 0) == 0;
  if (emptied && write_all(whole, length_)) {
    length_ += std::ssize(text);
    return;
  }
  print_line(ferry::text("error: {}could not write all of the {} to {}: {}", rank_prefix(),
                         purpose_, in_quotes(path_), std::strerror(errno)));
  stopped_ = true;
  if (length_ > 0 && !is_stream_ && ftruncate(descriptor_, length_) == 0)
    write_all(ending, length_);
}

}  // namespace ferry
