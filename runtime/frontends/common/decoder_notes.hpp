// What a decoder's result depends on, besides the compiler's arrays.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "mapping/address.hpp"

namespace ferry {

struct DecoderNotes {
  struct Read {
    HostAddress slot;
    HostAddress value;
  };
  /// An entry whose address is a value that is only passed on, as that argument.
  struct Literal {
    std::uint32_t entry;
    std::uint32_t argument;
  };

  /// The program's pointers that it has followed.
  std::vector<Read> reads;
  std::vector<Literal> literals;
  /// False if it has asked anything else, such as what is present.
  bool is_complete = true;
};

/// `notes` may be null.
inline HostAddress read_pointer(HostAddress slot, DecoderNotes* notes) {
  HostAddress value = 0;
  if (slot == 0) return value;
  std::memcpy(&value, to_pointer(slot), sizeof value);
  if (notes != nullptr) notes->reads.push_back({slot, value});
  return value;
}

inline void note_other_question(DecoderNotes* notes) {
  if (notes != nullptr) notes->is_complete = false;
}

}  // namespace ferry
