#include "runtime/base/proc_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "runtime/base/on_exit.hpp"

namespace ferry {

std::string read_proc_file(const char* path) {
  std::string contents;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return contents;
  const OnExit close_file([file] { close(file); });
  std::array<char, 4096> buffer{};
  for (ssize_t bytes = 0; (bytes = ::read(file, buffer.data(), buffer.size())) > 0;)
    contents.append(buffer.data(), static_cast<std::size_t>(bytes));
  return contents;
}

}  // namespace ferry
