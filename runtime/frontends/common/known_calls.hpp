// Each thread remembers the launches that it makes again and again, so that the same arrays are not
// decoded twice. What it keeps has the planner's recipe too (mapping/replay/).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "mapping/construct.hpp"
#include "runtime/frontends/common/decoder_notes.hpp"

namespace ferry {

/// All that a compiler passes for a launch. Equal calls decode alike, but for their literals.
struct RawCall {
  /// The kernel, and whatever else its frontend's additions to the construct depend on.
  std::array<std::uint64_t, 3> context;
  /// Arrays with an address for each entry. A literal has its value in each of them.
  std::array<std::span<void* const>, 2> addresses;
  std::array<std::span<const std::byte>, 2> others;
  /// Of the context and the entries, but for literals. It only has to tell most calls apart.
  std::uint64_t hash;

  static std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
    return (hash + word) * 0x9e3779b97f4a7c15U;
  }
};

class KnownCall;

/// One launch's construct: a known call's, or else a new one on the stack.
class CallConstruct {
 public:
  /// Calls `decode(construct, notes)` unless the call is known. `notes` may be null.
  template <class Decode>
  CallConstruct(const RawCall& call, Decode decode) {
    if (find(call)) return;
    try {
      decode(*construct_, notes_);
    } catch (...) {
      release();
      throw;
    }
    if (notes_ != nullptr) remember(call);
  }
  CallConstruct(const CallConstruct&) = delete;
  CallConstruct& operator=(const CallConstruct&) = delete;
  ~CallConstruct() { release(); }

  /// Nothing may be added to it.
  Construct& operator*() { return *construct_; }
  const Construct* operator->() const { return construct_; }

 private:
  /// If not, `construct_` is empty.
  bool find(const RawCall& call);
  void remember(const RawCall& call);
  void release();

  KnownCall* known_ = nullptr;
  Construct* construct_ = nullptr;
  DecoderNotes* notes_ = nullptr;
  /// Not an optional, which GCC would fill with zeros.
  union Local {
    Local() {}
    ~Local() {}
    LocalConstruct construct;
  } local_;
};

}  // namespace ferry
