// Turns the parallel arrays of a Clang offload call into a construct.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "mapping/construct.hpp"
#include "runtime/frontends/common/decoder_notes.hpp"
#include "runtime/frontends/llvm/abi.hpp"

namespace ferry::clang {

enum class Directive : std::uint8_t { compute, begin, end, update };
/// With `requires unified_shared_memory`, only `close` data gets a copy.
enum class Memory : std::uint8_t { separate, shared };

/// Whether an entry of that type is a value that the kernel gets as it is.
constexpr bool is_plain_literal(std::uint64_t type) {
  constexpr std::uint64_t wanted = map_bit::literal | map_bit::parameter;
  return (type & (wanted | map_bit::pointer_and_object | map_bit::attach)) == wanted;
}

class Decoder {
 public:
  struct Entry {
    HostAddress base;
    HostRange range;
    std::uint64_t type;
    const char* name;
    /// See Item::holds_pointers.
    bool holds_pointers = false;
    bool is_flangs = false;

    [[nodiscard]] bool has(std::uint64_t bit) const { return (type & bit) != 0; }
  };

  Decoder(Directive directive, Memory memory, Construct& construct, DecoderNotes* notes = nullptr)
      : directive_(directive), memory_(memory), construct_(construct), notes_(notes) {}

  /// Appends the kernel's parameters to those that the construct has.
  void decode(const MapArrays& maps);
  /// After the entry: writes use_device_ptr and use_device_addr results to the caller's array.
  void hand_back(const MapArrays& maps) const;

  /// For mappers, whose handle is the decoder. Their parent indices are of no use here, so there
  /// is no limit to the number of components.
  void add_component(Entry entry);
  [[nodiscard]] std::size_t component_count() const { return components_; }

 private:
  std::uint32_t add_mapping(const Entry& entry, std::uint32_t alignment);
  void add_named_pointer(const MapArrays& maps, const Entry& entry);
  [[nodiscard]] HostRange pointee_of(const Entry& entry) const;
  void add_link(const Entry& entry);
  [[nodiscard]] IfAbsent if_absent(const Entry& entry) const;
  void add_rows(const Entry& entry);
  Argument argument_for(const Entry& entry, std::uint32_t item);

  Directive directive_;
  Memory memory_;
  Construct& construct_;
  DecoderNotes* notes_;
  std::size_t components_ = 0;
  /// Entry and argument.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> handed_back_;
};

}  // namespace ferry::clang
