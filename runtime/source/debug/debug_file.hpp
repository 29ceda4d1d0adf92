// The symbols and debug information of a loaded executable or library. Addresses are the process's.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "runtime/binary/loaded_object.hpp"
#include "runtime/binary/mapped_file.hpp"
#include "runtime/source/source_location.hpp"
#include "runtime/source/stack_frames.hpp"

struct Dwarf;

namespace ferry {

class DebugScopes;

class DebugFile {
 public:
  struct Symbol {
    HostRange range;
    std::string_view name;
  };
  struct Variable {
    std::string name;
    /// Empty for one that lives in a register, or whose size is not fixed.
    HostRange storage;
    /// What it points to, if it may be a pointer or an array's descriptor; otherwise 0.
    HostAddress target = 0;
    /// The size of what a pointer points to, if that is known. 0 for any other type.
    std::optional<std::size_t> element_bytes{};
  };

  struct Line {
    /// Its line is 0 if the compiler has given the code none.
    SourceLocation location;
    /// Its function's, if the compiler has noted that.
    std::string symbol{};
  };
  struct Lines {
    /// The code's own, and then each call that it was inlined through. There is at least one.
    std::vector<Line> inlined;
    /// That of the function which it has ended up in, and the one that was compiled.
    std::string function_file{};
    std::string unit{};
    /// Where relative names start from.
    std::string directory{};
  };

  /// Null if no file has the address. Each file is read once.
  static std::shared_ptr<DebugFile> holding(HostAddress address);

  explicit DebugFile(LoadedObject object);
  DebugFile(const DebugFile&) = delete;
  DebugFile& operator=(const DebugFile&) = delete;
  ~DebugFile();

  [[nodiscard]] const LoadedObject& object() const { return object_; }
  /// One of Ferry's libraries or plugins.
  [[nodiscard]] bool is_ferrys() const;
  /// Null if there is none.
  [[nodiscard]] const Symbol* function_at(HostAddress address) const;
  [[nodiscard]] const std::vector<Symbol>& data_symbols() const { return data_; }

  /// Nothing without -g or without libdw.
  std::optional<Lines> lines_at(HostAddress address);
  /// The first of those that is not in a library's header.
  std::optional<SourceLocation> line_at(HostAddress address);
  /// Those in scope whose place is simple enough, the innermost first.
  std::vector<Variable> variables_in(const StackFrame& frame);
  /// The variable in the frame's scopes or file that holds the address, or points to one of
  /// `starts`; and the subscripts and members that lead from it to the address.
  std::optional<std::pair<std::string, std::string>> element_at(const StackFrame& frame,
                                                                HostAddress address,
                                                                std::span<const HostAddress> starts,
                                                                bool in_fortran);

 private:
  LoadedObject object_;
  MappedFile mapped_;
  /// By address.
  std::vector<Symbol> functions_;
  std::vector<Symbol> data_;
  /// libdw is not safe for threads.
  std::mutex mutex_;
  Dwarf* dwarf_ = nullptr;
  std::unique_ptr<DebugScopes> scopes_;
};

}  // namespace ferry
