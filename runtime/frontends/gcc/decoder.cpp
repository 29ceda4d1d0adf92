#include "runtime/frontends/gcc/decoder.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/base/error.hpp"

namespace ferry::gcc {
namespace {

using enum MapKind;

bool sets_pointer(MapKind kind) {
  return kind == pointer || kind == always_pointer || kind == pointer_to_zero_length;
}

bool requires_presence(MapKind kind) {
  return kind == present || (kind >= always_present_to && kind <= always_present_tofrom);
}

/// In the kinds that move data, bit 0 means "to" and bit 1 "from".
Copy copy_bits(MapKind kind) {
  const auto bits = static_cast<unsigned>(kind);
  return copy_of((bits & 1U) != 0, (bits & 2U) != 0);
}

class Decoder {
 public:
  Decoder(const MapList& maps, Language language, Directive directive, Construct& construct)
      : maps_(maps),
        openacc_(language == Language::openacc),
        directive_(directive),
        structured_(directive == Directive::compute || directive == Directive::data_region),
        construct_(construct) {}

  void decode_all() {
    construct_.counting = openacc_ ? Counting::per_item : Counting::once;
    for (index_ = 0; index_ < maps_.count; ++index_) {
      range_ = maps_.range(index_);
      // Null is an absent optional argument, or an array that is not allocated.
      construct_.add(range_.begin == 0 && maps_.kind(index_) != structure ? Argument::literal(0)
                                                                          : decode_entry());
    }
  }

 private:
  Argument decode_entry() {
    const MapKind kind = maps_.kind(index_);
    switch (kind) {
      case alloc:
      case to:
      case from:
      case tofrom:
      case force_alloc:
      case zero_length:
      case device_resident:
      case release:
        return data({.copy = kind <= tofrom ? copy_bits(kind) : Copy::none});
      case force_to:
      case force_from:
      case force_tofrom:
        // In an update they mean "no if_present", and in an exit "finalize".
        return data(
            {.copy = copy_bits(kind),
             .if_absent = directive_ == Directive::update ? IfAbsent::fail : IfAbsent::create,
             .finalize = directive_ == Directive::exit_data});
      case always_to:
      case always_from:
      case always_tofrom:
        return data({.copy = copy_bits(kind), .always = true});
      case always_present_to:
      case always_present_from:
      case always_present_tofrom:
        return data({.copy = copy_bits(kind), .if_absent = IfAbsent::fail, .always = true});
      case present:
        return data({.if_absent = IfAbsent::fail});
      case no_create:
        return data({.if_absent = IfAbsent::skip});
      case remove:
      case remove_zero_length:
        return data({.finalize = true});
      case structure:
      case unordered_structure:
        return begin_structure();
      case descriptor:
        return array_descriptor();
      case pointer:
      case always_pointer:
      case pointer_to_zero_length:
        return assigned_pointer(kind == always_pointer ? Attach::always : Attach::if_changed);
      case attach:
      case attach_zero_length:
      case detach:
      case force_detach:
        return attached_pointer(kind == force_detach);
      case deviceptr:
        return device_pointer();
      case use_device:
      case use_device_if_present: {
        Argument argument = Argument::address(range_.begin, pointee_at(range_.begin));
        argument.must_be_present = openacc_ && kind == use_device;
        return argument;
      }
      case firstprivate:
        return Argument::private_copy(range_.begin, range_, maps_.alignment(index_));
      case firstprivate_integer:
      case link:
        return Argument::literal(range_.begin);
    }
    throw Error("the program uses map kind {:#04x}, which Ferry does not know",
                static_cast<unsigned>(kind));
  }

  [[nodiscard]] bool is_member() const { return index_ < members_end_; }

  [[nodiscard]] bool next_sets_pointer_at(HostAddress slot) const {
    return index_ + 1 < maps_.count && sets_pointer(maps_.kind(index_ + 1)) &&
           maps_.range(index_ + 1).begin == slot;
  }

  /// Only OpenMP matches a pointer that is one past the end of mapped data.
  [[nodiscard]] HostRange pointee_at(HostAddress address) const {
    return {address, openacc_ ? 1U : 0U};
  }

  Argument add(Item item) {
    item.range = range_;
    item.alignment = maps_.alignment(index_);
    item.implicit |= maps_.is_implicit(index_);
    // OpenMP programs release a whole struct or array of which only a part is mapped.
    item.implicit |= !openacc_ && directive_ == Directive::exit_data && item.copy == Copy::none;
    if (item.counter != Counter::none && openacc_ && structured_)
      item.counter = Counter::structured;
    if (openacc_ && is_member()) item.group = structure_;
    // OpenMP counts the data that an empty section points into. OpenACC does not, but an MPI rank
    // with nothing to send still names its empty buffer in `use_device`.
    if (!openacc_ || !range_.empty()) {
      return Argument::address(range_.begin, range_, construct_.add(item));
    }
    if (directive_ != Directive::compute && directive_ != Directive::update) {
      construct_.add(Item{.range = range_, .if_absent = IfAbsent::note, .counter = Counter::none});
    }
    return Argument::address(range_.begin, range_);
  }

  Argument data(const Item& item) {
    last_data_ = range_;
    return add(item);
  }

  /// OpenACC counts each member on its own. OpenMP has one count for them all, so one mapping
  /// covers them and the gaps between them.
  Argument begin_structure() {
    const HostAddress base = range_.begin;
    structure_ = static_cast<std::uint32_t>(index_);
    members_end_ = std::min(maps_.count, index_ + 1 + range_.size);
    Item span;
    for (std::size_t member = index_ + 1; member < members_end_; ++member) {
      const HostRange range = maps_.range(member);
      if (!range.valid()) return Argument::literal(base);  // The planner will refuse the member.
      span.range = span.range.empty() ? range : span.range.hull(range);
      if (requires_presence(maps_.kind(member))) span.if_absent = IfAbsent::fail;
    }
    range_ = span.range;
    if (openacc_ || directive_ == Directive::exit_data || directive_ == Directive::update) {
      return Argument::address(base, range_);
    }
    Argument argument = add(span);
    argument.value = base;
    return argument;
  }

  /// `enter data` leaves a variable's own descriptor or pointer off the device unless it is there
  /// anyway. It often dies with a stack frame, and every region that needs it brings it along.
  Argument array_descriptor() {
    descriptor_ = range_;
    if (structured_ || is_member()) return add({.copy = Copy::to_device});
    if (directive_ == Directive::update) return Argument::literal(0);
    if (openacc_) {
      if (directive_ == Directive::exit_data) return Argument::literal(0);
      return add({.copy = Copy::to_device, .if_absent = IfAbsent::skip, .counter = Counter::none});
    }
    return add(
        {.copy = Copy::to_device,
         .if_absent = next_sets_pointer_at(range_.begin) ? IfAbsent::skip : IfAbsent::create});
  }

  /// For pointer entries, the size is the distance from the pointer's value to the mapped section.
  Link make_link(Attach when) {
    const HostRange slot{range_.begin, pointer_bytes};
    Link result{.slot = descriptor_.begin == slot.begin ? descriptor_ : slot, .when = when};
    if (directive_ == Directive::exit_data) return result;
    std::memcpy(&result.value, to_pointer(slot.begin), pointer_bytes);
    const HostAddress target = result.value + range_.size;
    // Any part of that section will do: an implicit one may be present only in part.
    result.pointee = last_data_.begin == target && !last_data_.empty() && last_data_.valid()
                         ? last_data_
                         : pointee_at(target);
    return result;
  }

  Argument assigned_pointer(Attach when) {
    if (directive_ == Directive::exit_data || directive_ == Directive::update) {
      return Argument::literal(0);
    }
    Link assignment = make_link(when);
    assignment.reset_if_absent = true;
    construct_.add(assignment);
    range_.size = pointer_bytes;
    const bool stands_alone = when != Attach::always && !descriptor_.contains(range_);
    if (structured_ && stands_alone) return add({.copy = Copy::to_device});
    return Argument::address(range_.begin, range_);
  }

  Argument attached_pointer(bool finalize) {
    if (directive_ == Directive::update) return Argument::literal(0);
    Link attachment = make_link(Attach::counted);
    attachment.finalize = finalize;
    construct_.add(attachment);
    return Argument::address(range_.begin, {range_.begin, pointer_bytes});
  }

  /// C passes the address of the pointer. Fortran passes the array itself, then a pointer entry.
  Argument device_pointer() {
    HostAddress next_value = 0;
    if (index_ + 1 < maps_.count && maps_.kind(index_ + 1) == pointer &&
        maps_.addresses[index_ + 1] != nullptr) {
      std::memcpy(&next_value, maps_.addresses[index_ + 1], pointer_bytes);
    }
    if (next_value != range_.begin) {
      if (directive_ != Directive::compute) return Argument::literal(0);
      return Argument::private_copy(range_.begin, range_, maps_.alignment(index_));
    }
    // Regions inside a data region map the array again as if it were the host's.
    if (directive_ == Directive::data_region) add({.if_absent = IfAbsent::adopt, .implicit = true});
    return Argument::literal(range_.begin);
  }

  const MapList& maps_;
  bool openacc_;
  Directive directive_;
  bool structured_;
  Construct& construct_;

  std::size_t index_ = 0;
  HostRange range_;
  // What earlier entries said, for those that belong to them.
  HostRange last_data_;
  HostRange descriptor_;
  std::uint32_t structure_ = no_index;
  std::size_t members_end_ = 0;
};

}  // namespace

void decode(const MapList& maps, Language language, Directive directive, Construct& construct) {
  Decoder(maps, language, directive, construct).decode_all();
}

}  // namespace ferry::gcc
