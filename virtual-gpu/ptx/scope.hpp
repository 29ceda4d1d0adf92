// The names that a function's body declares, in nested braces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "virtual-gpu/ptx/module.hpp"

namespace virtual_gpu::ptx {

struct Binding {
  /// `words` is a parameter, kept in one register for every 8 bytes.
  enum class Kind : std::uint8_t { registers, predicate, words, local, symbol };
  Kind kind;
  Type type = Type::u64;
  /// The first register, the predicate, or the offset in local memory.
  std::uint64_t place = 0;
  /// How many registers it has.
  std::uint64_t length = 1;
  std::uint64_t bytes = 0;
  Symbol symbol{};
};

class Scope {
 public:
  void open();
  void close();
  [[nodiscard]] bool is_open() const { return !marks_.empty(); }

  /// With `numbered`, it declares name0, name1 and so on, whose places follow one another.
  void declare(std::string_view name, Binding binding, std::optional<std::uint64_t> numbered = {});
  [[nodiscard]] std::optional<Binding> find(std::string_view name) const;

  /// A label may be used before it is defined, so uses note their block and are resolved last.
  [[nodiscard]] std::size_t block() const { return block_; }
  void define_label(std::string_view name, std::size_t instruction);
  [[nodiscard]] std::optional<std::size_t> find_label(std::string_view name,
                                                      std::size_t block) const;

 private:
  struct Entry {
    Binding binding;
    std::uint64_t count;
    /// Of two that fit a name, the later one hides the other.
    std::size_t order;
  };
  using Table = std::unordered_map<std::string_view, Entry>;
  struct Hidden {
    Table* table;
    std::string_view name;
    std::optional<Entry> entry;
  };

  Table plain_;
  Table numbered_;
  std::vector<Hidden> hidden_;
  std::vector<std::size_t> marks_;

  std::size_t block_ = 0;
  std::vector<std::size_t> enclosing_blocks_{0};
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> labels_;
};

}  // namespace virtual_gpu::ptx
