// A file that one process writes a report to. It is valid after each write, since nothing runs as a
// process is killed. Guarded by its owner.
#pragma once

#include <sys/stat.h>

#include <string>
#include <string_view>

#include "runtime/base/json_text.hpp"

namespace ferry {

class OutputFile {
 public:
  /// A pipe, a terminal or the like, which can be written only once and in order.
  static bool is_stream(const std::string& name);
  /// Puts `text` in the file until a process takes it, unless one has. Throws like the constructor.
  static void prepare(const std::string& name, const char* purpose, std::string_view text);

  /// An MPI rank goes before the name's extension, and so does the process id if another process is
  /// writing the file, or one of this run has. Throws if it cannot be written.
  OutputFile(const std::string& name, const char* purpose);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// The keys that say whose report it is. Write them at once, and first: they keep the run's other
  /// processes away.
  [[nodiscard]] Json header() const;
  /// The same for a file that no process has taken.
  static Json blank_header();

  // A failure of these is reported once, and does not stop the program.
  /// The `ending` follows the text for now, and the next text replaces it. A stream gets the ending
  /// only if this is the `last` write, and nothing after it.
  void append(std::string_view text, std::string_view ending, bool last);
  /// A stream gets only the `last`.
  void replace(std::string_view text, bool last);

 private:
  struct Unopened {};
  OutputFile(const std::string& name, const char* purpose, Unopened);

  bool take(const std::string& path);
  [[nodiscard]] bool is_open() const;
  bool reopen();
  bool write(std::string text, off_t offset);
  void report(const char* problem);

  std::string path_;
  /// The program may change its directory.
  std::string absolute_path_;
  const char* purpose_;
  bool is_stream_;
  /// What the name got, if another process had the plain one.
  std::string suffix_;
  /// The program may close it and get the number for a file of its own, so check it before each
  /// use.
  int descriptor_ = -1;
  /// As this process has left the file.
  struct stat status_{};
  /// A forked child must leave it alone.
  pid_t process_;
  /// Without the ending.
  off_t length_ = 0;
  /// What the file ends with if a write fails.
  std::string unfinished_ending_;
  bool stopped_ = false;
  bool has_failed_ = false;
};

}  // namespace ferry
