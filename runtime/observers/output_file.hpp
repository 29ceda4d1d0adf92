// A file that one process writes a report to.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace ferry {

class OutputFile {
 public:
  /// A pipe, a terminal or the like, which can be written only once and in order.
  static bool is_stream(const std::string& name);

  /// An MPI rank goes before the name's extension, and so does the process id if another process is
  /// writing the file. Throws if it cannot be written. What it holds stays until the first `write`.
  OutputFile(const std::string& name, const char* purpose);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// The `ending` follows the text for now, and the next text replaces it. So the file is whole
  /// however the process ends. A stream gets the ending only if this is the `last` write, and
  /// nothing after it. A failure is reported once, and does not stop the program.
  void write(std::string_view text, std::string_view ending, bool last);

 private:
  bool write_all(std::string_view text, off_t offset) const;

  std::string path_;
  const char* purpose_;
  bool is_stream_;
  int descriptor_ = -1;
  /// A forked child must leave it alone.
  pid_t process_;
  off_t length_ = 0;
  bool stopped_ = false;
};

}  // namespace ferry
