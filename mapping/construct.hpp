// A directive or API call, in terms that belong to no compiler and no language.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory_resource>
#include <vector>

#include "mapping/address.hpp"
#include "mapping/mapping.hpp"

namespace ferry {

inline constexpr std::uint32_t no_index = std::numeric_limits<std::uint32_t>::max();

enum class Copy : std::uint8_t { none, to_device, to_host, both };

constexpr Copy copy_of(bool to_device, bool to_host) {
  if (to_device) return to_host ? Copy::both : Copy::to_device;
  return to_host ? Copy::to_host : Copy::none;
}
constexpr bool copies_to_device(Copy copy) { return copy == Copy::to_device || copy == Copy::both; }
constexpr bool copies_to_host(Copy copy) { return copy == Copy::to_host || copy == Copy::both; }

enum class IfAbsent : std::uint8_t {
  create,  ///< On entry; an exit or update skips the item.
  skip,
  fail,
  adopt,  ///< The range is device memory already, and maps to itself.
  note,   ///< For an empty section: nothing is mapped, but its address counts as present.
};

/// Data to map, unmap or update. An empty range only finds the mapping that holds its address.
struct Item {
  HostRange range{};
  std::uint32_t alignment = 1;
  /// Items that are created with the same group keep their distances, as struct members must.
  std::uint32_t group = no_index;
  Copy copy = Copy::none;
  IfAbsent if_absent = IfAbsent::create;
  Counter counter = Counter::dynamic;
  /// Copy even if the data was present before, or stays present after.
  bool always = false;
  /// If only a part is present, that part is meant.
  bool implicit = false;
  /// Its length may be too large. If it begins in a mapping, it ends there at the latest.
  bool may_overshoot = false;
  /// On exit, data that is only partly present counts as absent.
  bool skips_parts = false;
  /// The compiler has added it, only to hold the pointers to the construct's sections.
  bool holds_pointers = false;
  /// A scalar that the host may go on using beside a queued kernel, unless the kernel changes it.
  bool returns_if_changed = false;
  /// On exit, drop all of the counter's references.
  bool finalize = false;
  /// In an update, copy attached pointers like any other bytes.
  bool copies_pointers = false;
  /// The kernel is known not to write it.
  bool only_read = false;
  /// The variable, as the compiler describes it; null if it does not.
  const char* name = nullptr;

  /// Whether a mapping that it overlaps will do for it.
  [[nodiscard]] bool is_served_by(HostRange mapping) const {
    return implicit || mapping.contains(range) || (may_overshoot && mapping.contains(range.begin));
  }
};

enum class Attach : std::uint8_t {
  never,
  counted,     ///< Entry attaches and exit detaches, by the attachment counter.
  if_new,      ///< If this construct created the pointer's or the pointee's mapping.
  if_changed,  ///< Also if the device pointer holds something else.
  always,
};

/// A pointer inside mapped data whose device copy should point to its pointee's. Nothing happens
/// if the pointer itself is absent.
struct Link {
  /// The pointer, or a descriptor that starts with it and is sent whenever it is attached.
  HostRange slot{};
  /// What the host pointer holds. It lies before `pointee` where a section starts above zero.
  HostAddress value = 0;
  HostRange pointee{};
  Attach when = Attach::counted;
  /// What becomes of the device pointer if the pointee is absent. One that was present before is
  /// never made null: a kernel may have given it a value of its own.
  enum class IfAbsent : std::uint8_t { leave, host_value, null };
  IfAbsent if_absent = IfAbsent::leave;
  /// On exit, detach whatever the counter says.
  bool finalize = false;
  /// On exit, a pointer that is no longer attached is an error.
  bool must_be_attached = false;
};

/// One word that a kernel receives, or that a data region hands back.
struct Argument {
  enum class Kind : std::uint8_t {
    literal,       ///< `value`.
    address,       ///< The host address `value`, translated by the mapping of `item` or `range`.
    private_copy,  ///< The address of a copy of `range` that only this launch sees.
    scratch,       ///< The address of `range.size` bytes that only this launch sees.
    table,         ///< The address of an array of the `count` arguments from `first` on.
  };
  Kind kind = Kind::literal;
  /// What becomes of an address that nothing translates.
  enum class IfAbsent : std::uint8_t { keep, null, fail };
  IfAbsent if_absent = IfAbsent::keep;
  /// For a table. One that the kernel only reads can serve later launches too.
  bool kernel_writes = true;
  std::uint32_t alignment = 1;
  std::uint32_t item = no_index;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  HostRange range{};
  /// Entry replaces it with the word itself.
  std::uint64_t value = 0;

  static Argument literal(std::uint64_t value) { return {.value = value}; }
  static Argument address(HostAddress base, HostRange inside, std::uint32_t item = no_index) {
    return {.kind = Kind::address, .item = item, .range = inside, .value = base};
  }
  /// `base` is the host address to pass; it need not be the start of `source`.
  static Argument private_copy(HostAddress base, HostRange source, std::uint32_t alignment) {
    return {.kind = Kind::private_copy, .alignment = alignment, .range = source, .value = base};
  }
  static Argument scratch(std::size_t bytes) {
    return {.kind = Kind::scratch, .range = {0, bytes}};
  }
  static Argument table(std::uint32_t first, std::uint32_t count) {
    return {.kind = Kind::table, .first = first, .count = count};
  }
  static Argument constant_table(std::uint32_t first, std::uint32_t count) {
    return {.kind = Kind::table, .kernel_writes = false, .first = first, .count = count};
  }
};

/// A word to write into a private copy, such as a pointer that a closure has captured.
struct Inlay {
  /// Both are indices of arguments.
  std::uint32_t copy;
  std::uint32_t word;
  /// Where the word lies in the original.
  HostAddress slot;
};

/// The pointer or variable that a section was cut from. OpenMP translates it by that section.
struct SectionBase {
  HostAddress base;
  /// Where the section begins.
  HostAddress section;
};

/// How often a construct that names one mapping several times counts it.
enum class Counting : std::uint8_t { per_item, once };

class KeptConstruct;

/// Entry rewrites it to say what it did, so that the same construct can be passed to the exit.
struct Construct {
  Construct() = default;
  explicit Construct(std::pmr::memory_resource& memory)
      : items(&memory),
        links(&memory),
        arguments(&memory),
        inlays(&memory),
        gaps(&memory),
        bases(&memory),
        parameters(&memory) {}

  std::uint32_t add(const Item& item) { return append(items, item); }
  std::uint32_t add(const Link& link) { return append(links, link); }
  std::uint32_t add(const Argument& argument) { return append(arguments, argument); }
  void add(SectionBase base) {
    if (base.base != 0 && base.base != base.section) bases.push_back(base);
  }
  void pass(const Argument& argument) { parameters.push_back(add(argument)); }
  /// Keeps the lists' memory.
  void clear() {
    items.clear();
    links.clear();
    arguments.clear();
    inlays.clear();
    gaps.clear();
    bases.clear();
    parameters.clear();
    counting = Counting::once;
    matching = Matching::wide;
    scratch_use = nullptr;
    overshoot_remedy = nullptr;
  }
  [[nodiscard]] std::size_t largest_item_bytes() const {
    std::size_t largest = 0;
    for (const Item& item : items) largest = std::max(largest, item.range.size);
    return largest;
  }

  std::pmr::vector<Item> items;
  std::pmr::vector<Link> links;
  std::pmr::vector<Argument> arguments;
  std::pmr::vector<Inlay> inlays;
  /// Struct members that are mapped only because they lie between others. They hold no value, so
  /// no later construct may name them.
  std::pmr::vector<HostRange> gaps;
  std::pmr::vector<SectionBase> bases;
  /// The arguments that are the kernel's parameters, in order.
  std::pmr::vector<std::uint32_t> parameters;
  Counting counting = Counting::once;
  Matching matching = Matching::wide;
  /// For messages: what the scratch arguments are for, and how to need less of them.
  struct ScratchUse {
    const char* purpose;
    const char* remedy;
  };
  const ScratchUse* scratch_use = nullptr;
  /// For messages: what else to try if an item begins in a mapping and ends beyond it.
  const char* overshoot_remedy = nullptr;
  /// Set if it is part of one. Entry then leaves it as it is.
  KeptConstruct* kept = nullptr;

 private:
  template <class Element>
  static std::uint32_t append(std::pmr::vector<Element>& list, const Element& element) {
    list.push_back(element);
    return static_cast<std::uint32_t>(list.size() - 1);
  }
};

/// A construct on the stack: only one with very many entries touches the heap.
class LocalConstruct {
 public:
  explicit LocalConstruct(std::size_t entries) {
    constexpr std::size_t added_by_launches = 4;
    construct_.items.reserve(entries);
    if (entries > 1) construct_.arguments.reserve(entries + added_by_launches);
  }

  Construct& operator*() { return construct_; }
  Construct* operator->() { return &construct_; }

 private:
  std::array<std::byte, 12288> buffer_;
  std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size()};
  Construct construct_{memory_};
};

}  // namespace ferry
