#include "runtime/frontends/llvm/decoder.hpp"

#include <algorithm>
#include <span>

#include "runtime/frontends/flang/map_entries.hpp"

namespace ferry::clang {
namespace {

/// Clang states no alignments. An entry that spans members from the middle of a struct keeps its
/// place within this many bytes, so that the members stay aligned.
constexpr std::uint32_t member_alignment = 64;

std::uint64_t parent_of(std::uint64_t type) { return type >> map_bit::parent_shift; }

/// Before Clang 22, s.p[0:n] and rows[i][0:n] come with an entry for the pointer, or for the span
/// of several pointers.
bool only_holds_pointers(const MapArrays& maps, std::uint32_t index) {
  const auto is_pointee = [&](std::uint32_t other) {
    return (maps.types[other] & (map_bit::pointer_and_object | map_bit::literal)) ==
           map_bit::pointer_and_object;
  };
  std::uint32_t next = index + 1;
  if (next == maps.count || !is_pointee(next)) return false;
  if (parent_of(maps.types[next]) != index + 1)
    return maps.sizes[index] == pointer_bytes && maps.bases[next] == maps.begins[index];
  for (; next < maps.count && parent_of(maps.types[next]) == index + 1; ++next) {
    if (!is_pointee(next)) return false;
  }
  return true;
}

}  // namespace

void Decoder::decode(const MapArrays& maps) {
  if (memory_ == Memory::shared) construct_.matching = Matching::narrow;
  for (std::uint32_t index = 0; index < maps.count; ++index) {
    Entry entry{host_address(maps.bases[index]),
                HostRange::of(maps.begins[index], maps.sizes[index]), maps.types[index],
                maps.names == nullptr ? nullptr : static_cast<const char*>(maps.names[index]),
                only_holds_pointers(maps, index)};
    if (flang::is_flangs(entry.name)) {
      entry.name = flang::name_of(maps, index);
      entry.is_flangs = true;
    }
    const bool has_members =
        index + 1 < maps.count && parent_of(maps.types[index + 1]) == index + 1;
    if (entry.has(map_bit::pointer_and_object)) add_named_pointer(maps, entry);
    std::uint32_t item = no_index;
    if (entry.has(map_bit::non_contiguous)) {
      note_other_question(notes_);
      add_rows(entry);
    } else if (maps.mappers != nullptr && maps.mappers[index] != nullptr) {
      note_other_question(notes_);
      components_ = 0;
      maps.mappers[index](this, maps.bases[index], maps.begins[index], entry.range.size, entry.type,
                          maps.names == nullptr ? nullptr : maps.names[index]);
    } else {
      item = add_mapping(entry, has_members ? member_alignment : 1);
    }

    if (directive_ == Directive::compute && entry.has(map_bit::parameter)) {
      construct_.pass(argument_for(entry, item));
      if (notes_ != nullptr && is_plain_literal(entry.type))
        notes_->literals.push_back({index, construct_.parameters.back()});
    } else if (directive_ == Directive::begin &&
               (entry.is_flangs || entry.has(map_bit::hand_back))) {
      std::optional<Argument> result;
      if (entry.is_flangs) result = flang::hand_back_descriptor(maps, index, construct_);
      if (!result && entry.has(map_bit::hand_back)) result = argument_for(entry, item);
      if (result) handed_back_.emplace_back(index, construct_.add(*result));
    }
  }
}

void Decoder::hand_back(const MapArrays& maps) const {
  for (const auto& [entry, argument] : handed_back_) {
    maps.bases[entry] = to_pointer(construct_.arguments[argument].value);
  }
}

void Decoder::add_component(Entry entry) {
  ++components_;
  if (flang::is_flangs(entry.name)) {
    entry.name = flang::from_variable_on(entry.name);
    entry.is_flangs = true;
  }
  add_mapping(entry, member_alignment);
}

/// For map(p, p[0:n]), Clang 19 sends only the section, and marks it as a parameter. On a region a
/// global pointer's section looks the same, and the kernel gets the pointer by value: it can reach
/// the mapped one only through another entry.
void Decoder::add_named_pointer(const MapArrays& maps, const Entry& entry) {
  if (!entry.has(map_bit::parameter) || parent_of(entry.type) != 0) return;
  const std::span begins(maps.begins, maps.count);
  if (directive_ == Directive::compute &&
      std::ranges::find(begins, to_pointer(entry.base)) == begins.end()) {
    return;
  }
  // The link gives it its value.
  constexpr std::uint64_t kept = map_bit::remove | map_bit::hold | map_bit::close;
  add_mapping({entry.base, {entry.base, pointer_bytes}, entry.type & kept, nullptr}, pointer_bytes);
}

/// Members need no treatment of their own: they lie in their parent's mapping, which a construct
/// counts once, and are copied when that is created or removed.
std::uint32_t Decoder::add_mapping(const Entry& entry, std::uint32_t alignment) {
  if (entry.has(map_bit::is_private)) return no_index;
  if (entry.has(map_bit::pointer_and_object | map_bit::attach)) add_link(entry);
  if (entry.has(map_bit::literal | map_bit::attach) || entry.range.begin == 0) return no_index;
  const bool updates = directive_ == Directive::update;
  const bool ends = directive_ == Directive::end;
  // Programs release a whole struct or array of which only a part is mapped.
  const bool implicit =
      entry.has(map_bit::implicit) || (ends && !entry.has(map_bit::to | map_bit::from));
  if (!updates && !ends && !entry.range.empty()) {
    const bool indirect = entry.has(map_bit::pointer_and_object);
    construct_.add(
        SectionBase{indirect ? read_pointer(entry.base, notes_) : entry.base, entry.range.begin});
  }
  return construct_.add(Item{.range = entry.range,
                             .alignment = alignment,
                             .copy = copy_of(entry.has(map_bit::to), entry.has(map_bit::from)),
                             .if_absent = if_absent(entry),
                             .counter = updates                    ? Counter::none
                                        : entry.has(map_bit::hold) ? Counter::structured
                                                                   : Counter::dynamic,
                             .always = entry.has(map_bit::always),
                             .implicit = implicit,
                             // The end of a data region looks like `exit data`.
                             .skips_parts = ends && !implicit,
                             .holds_pointers = entry.holds_pointers,
                             .finalize = entry.has(map_bit::remove),
                             .name = entry.name});
}

IfAbsent Decoder::if_absent(const Entry& entry) const {
  if (memory_ == Memory::shared && !entry.has(map_bit::close)) return IfAbsent::skip;
  return entry.has(map_bit::present) ? IfAbsent::fail : IfAbsent::create;
}

/// A section that is absent must not be taken for a pointer, which can match a neighbour. Only a
/// plain pointer-and-object entry has the section's size; an attach entry follows the section's
/// own.
HostRange Decoder::pointee_of(const Entry& entry) const {
  if (!entry.has(map_bit::attach | map_bit::literal)) return entry.range;
  const bool follows =
      !construct_.items.empty() && construct_.items.back().range.begin == entry.range.begin;
  return follows ? construct_.items.back().range : HostRange{entry.range.begin, 0};
}

/// Pointers stay attached for as long as they are mapped, so only an entry has links.
void Decoder::add_link(const Entry& entry) {
  if (directive_ == Directive::end || directive_ == Directive::update || entry.base == 0) return;
  Link link{.slot = {entry.base, pointer_bytes},
            .value = read_pointer(entry.base, notes_),
            .pointee = pointee_of(entry),
            .when = Attach::if_changed};
  // It may still point to a `close` copy that has ended. A Fortran descriptor stays mapped while
  // its pointer is nullified, or its data deallocated.
  if (memory_ == Memory::shared || entry.is_flangs) link.if_absent = Link::IfAbsent::host_value;
  // A closure is often firstprivate, and what it has captured is translated in that copy.
  for (std::uint32_t index = 0; entry.has(map_bit::literal) && index < construct_.arguments.size();
       ++index) {
    const Argument& closure = construct_.arguments[index];
    if (closure.kind != Argument::Kind::private_copy || !closure.range.contains(link.slot))
      continue;
    const std::uint32_t word = construct_.add(Argument::address(link.value, link.pointee));
    return construct_.inlays.push_back({.copy = index, .word = word, .slot = entry.base});
  }
  if (entry.has(map_bit::attach)) {
    link.slot.size = std::max(entry.range.size, pointer_bytes);
    link.when = entry.has(map_bit::always) ? Attach::always : Attach::if_new;
  }
  construct_.add(link);
}

/// The axes come outermost first, and the last describes one element. Strides include the step and
/// offsets do not, which only the innermost axis gives enough information to undo.
void Decoder::add_rows(const Entry& entry) {
  const std::span all(static_cast<const Axis*>(to_pointer(entry.range.begin)), entry.range.size);
  if (all.size() < 2) return;
  const std::uint64_t element_bytes = all.back().count * all.back().stride;
  const std::span axes = all.first(all.size() - 1);
  const bool dense_rows = axes.back().stride == element_bytes;
  const std::span stepped = dense_rows ? axes.first(axes.size() - 1) : axes;

  HostAddress first =
      entry.has(map_bit::pointer_and_object) ? read_pointer(entry.base, notes_) : entry.base;
  first += axes.back().offset * element_bytes;
  for (const Axis& axis : axes.first(axes.size() - 1)) first += axis.offset * axis.stride;
  std::uint64_t rows = 1;
  for (const Axis& axis : stepped) rows *= axis.count;

  for (std::uint64_t row = 0; row < rows; ++row) {
    HostAddress begin = first;
    std::uint64_t rest = row;
    for (auto axis = stepped.rbegin(); axis != stepped.rend(); rest /= axis->count, ++axis) {
      begin += rest % axis->count * axis->stride;
    }
    const HostRange range{begin, element_bytes * (dense_rows ? axes.back().count : 1)};
    add_mapping({begin, range, entry.type, entry.name}, 1);
  }
}

Argument Decoder::argument_for(const Entry& entry, std::uint32_t item) {
  if (entry.has(map_bit::literal)) return Argument::literal(entry.base);
  if (!entry.has(map_bit::is_private)) {
    const bool indirect = entry.has(map_bit::pointer_and_object);
    return Argument::address(indirect ? read_pointer(entry.base, notes_) : entry.base, entry.range,
                             item);
  }
  if (entry.has(map_bit::attach)) {
    const Argument pointee =
        Argument::address(read_pointer(entry.base, notes_), {entry.range.begin, 0});
    return Argument::table(construct_.add(pointee), 1);
  }
  Argument copy = Argument::private_copy(entry.base, entry.range, 1);
  if (!entry.has(map_bit::to)) copy.kind = Argument::Kind::scratch;
  return copy;
}

}  // namespace ferry::clang
