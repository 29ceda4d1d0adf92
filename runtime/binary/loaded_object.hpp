// An executable or library as the dynamic loader has placed it.
#pragma once

#include <elf.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <mutex>
#include <optional>
#include "mapping/address.hpp"
#include "runtime/binary/elf_view.hpp"

namespace ferry {

struct LoadedObject {
  /// Whatever the working directory is. It may be another file's by now: see `MappedFile`.
  std::string path;
  HostAddress base = 0;
  std::vector<Elf64_Phdr> segments;
  /// Its file's; 0 if it has none.
  std::uint64_t inode = 0;
  bool is_file_gone = false;

  static std::vector<LoadedObject> all();
  static std::optional<LoadedObject> holding(HostAddress address);
  /// Rises whenever the loader adds or removes an object.
  static std::uint64_t changes();
  /// Rises whenever the loader removes one.
  static std::uint64_t removals();
  /// Held while the loader is asked, so that `fork` can wait: glibc leaves its own lock taken in
  /// the child.
  static inline std::mutex listing;

  [[nodiscard]] bool is_same(const LoadedObject& other) const {
    return base == other.base && inode == other.inode;
  }
  /// From its first byte in memory to its last.
  [[nodiscard]] HostRange extent() const;
  /// False while `dlopen` has yet to fill in its addresses.
  [[nodiscard]] bool is_relocated() const;
  /// Null if the range belongs to another object.
  [[nodiscard]] const Elf64_Phdr* segment_of(HostRange range, std::uint32_t type) const;
};

/// A quick first answer, which takes no lock.
bool may_be_static(HostAddress address);
/// Whether the range is a constant of some executable or library.
bool is_constant(HostRange range);
/// Whether the address is in an executable or library, not on the heap or a stack.
bool is_static(HostAddress address);
/// Such an address outlasts every `dlclose`.
bool is_in_executable(HostAddress address);
/// What an object's variables held when it was loaded, before the program changed them.
class InitialValues {
 public:
  InitialValues(const LoadedObject& object, const ElfView& file);

  [[nodiscard]] std::vector<std::byte> of(HostRange variable) const;

 private:
  const LoadedObject& object_;
  const ElfView& file_;
  /// By offset.
  std::vector<Elf64_Rela> relocations_;
};

}  // namespace ferry
