#include "runtime/frontends/gcc/decoder.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "runtime/base/error.hpp"
#include "runtime/frontends/abi/gfortran_descriptor.hpp"
#include "runtime/frontends/gcc/origin.hpp"
#include "runtime/frontends/gcc/porting/missed_attachment.hpp"
#include "runtime/frontends/gcc/stale_address.hpp"

namespace ferry::gcc {
namespace {

using enum MapKind;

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
  Decoder(Device& device, const MapList& maps, Language language, Directive directive,
          Construct& construct, DecoderNotes* notes)
      : device_(device),
        libgomp_rules_(device.rules() == Rules::libgomp),
        maps_(maps),
        openacc_(language == Language::openacc),
        directive_(directive),
        structured_(directive == Directive::compute || directive == Directive::data_region),
        construct_(construct),
        notes_(notes) {}

  void decode_all() {
    construct_.counting = openacc_ ? Counting::per_item : Counting::once;
    for (index_ = 0; index_ < maps_.count; ++index_) {
      const auto entry = static_cast<std::uint32_t>(index_);
      if (notes_ != nullptr && maps_.kind(index_) == firstprivate_integer)
        notes_->literals.push_back({entry, entry});
      construct_.add(maps_.has_iterator(index_) ? decode_iterations()
                                                : decode_entry(maps_.range(index_)));
    }
    for (const Link& link : construct_.links) {
      if (directive_ == Directive::compute && link.when == Attach::counted &&
          !is_unlisted_global(link.slot.begin))
        warn_if_it_cannot_attach(device_, construct_, link);
    }
  }

 private:
  /// The entry keeps its one slot, which the first iteration fills.
  Argument decode_iterations() {
    note_other_question(notes_);
    const std::span<const HostRange> ranges = maps_.iterations(index_);
    if (ranges.empty()) return Argument::literal(0);
    const Argument first = decode_entry(ranges.front());
    for (const HostRange range : ranges.subspan(1)) decode_entry(range);
    return first;
  }

  Argument decode_entry(HostRange range) {
    range_ = range;
    // Null is an absent optional argument, or an array that is not allocated.
    if (range_.begin == 0 && maps_.kind(index_) != structure) return Argument::literal(0);
    const MapKind kind = maps_.kind(index_);
    if (kind == to && openacc_ && directive_ == Directive::compute && !range_.empty() &&
        is_stale_address(range_, notes_)) {
      return Argument::literal(0);
    }
    switch (kind) {
      case alloc:
      case to:
      case from:
      case tofrom:
      case force_alloc:
      case device_resident:
      case release:
        return data({.copy = kind <= tofrom ? copy_bits(kind) : Copy::none});
      case zero_length:
        return empty_section();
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
        if (openacc_ && kind == use_device && !is_unlisted_global(range_.begin)) {
          argument.if_absent = Argument::IfAbsent::fail;
        }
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

  [[nodiscard]] bool is_unlisted_global(HostAddress address) const {
    return device_.info().runs_host_code != 0 && may_be_unlisted_global(address);
  }

  [[nodiscard]] bool next_sets_pointer_at(HostAddress slot) const {
    return index_ + 1 < maps_.count && maps_.sets_pointer(index_ + 1) &&
           maps_.range(index_ + 1).begin == slot;
  }

  /// Only OpenMP matches a pointer that is one past the end of mapped data.
  [[nodiscard]] HostRange pointee_at(HostAddress address) const {
    return {address, openacc_ ? 1U : 0U};
  }

  Argument empty_section() {
    Argument argument = data({});
    if (libgomp_rules_ && range_.empty()) {
      argument.range.size = 1;
      argument.if_absent = Argument::IfAbsent::null;
    }
    return argument;
  }

  /// GCC 12 and 13 ask for null where a member or capture points to nothing that is mapped, and
  /// their programs test for it. An address that the device can use is always kept.
  [[nodiscard]] bool becomes_null(const Link& pointer_link) const {
    const MapKind kind = maps_.kind(index_);
    const bool follows_empty_section =
        libgomp_rules_ && index_ > 0 && maps_.kind(index_ - 1) == zero_length && last_data_.empty();
    if (kind != attach_zero_length && kind != pointer_to_zero_length && !follows_empty_section)
      return false;
    if (directive_ != Directive::compute || pointer_link.value == 0) return false;
    note_other_question(notes_);
    if (device_.present().find(HostRange{pointer_link.pointee.begin})) return false;
    const int version = origin_of(maps_.caller)->version;
    return (libgomp_rules_ || version == 12 || version == 13) &&
           !device_.user_memory().knows(DeviceAddress{pointer_link.value});
  }

  [[nodiscard]] bool is_attached_later(HostAddress slot) const {
    for (std::size_t later = index_ + 1; later < maps_.count; ++later) {
      if (maps_.range(later).begin == slot && maps_.attaches_or_detaches(later)) return true;
    }
    return false;
  }

  /// For OpenACC's s.p[0:n], GCC lists s.p as a member, or in Fortran its descriptor: twice in
  /// GCC 12.
  [[nodiscard]] bool only_holds_pointer() {
    const MapKind kind = maps_.kind(index_);
    const auto is_its_twin = [this](const Item& item) {
      return item.holds_pointers && item.range == range_;
    };
    if (kind == descriptor && std::ranges::any_of(construct_.items, is_its_twin)) return true;
    const bool is_unasked =
        kind == release || kind == remove || ((kind == alloc || kind == descriptor) && is_member());
    if (!is_unasked || !is_attached_later(range_.begin)) return false;
    for (std::size_t other = index_; other < maps_.count; ++other) {
      if (maps_.kind(other) == descriptor && maps_.range(other) == range_) return true;
    }
    return range_.size == pointer_bytes ||
           (fortran::rank_for(range_.size) > 0 && is_from_fortran());
  }

  /// GCC copies a scalar both ways if it is declared inside `acc data`, where it should be
  /// firstprivate. Nothing tells that from a `copy` clause.
  [[nodiscard]] bool is_scalar_of_region(const Item& item) const {
    constexpr std::size_t parts_of_complex = 2;
    return directive_ == Directive::compute && item.copy == Copy::both &&
           range_.size <= parts_of_complex * item.alignment;
  }

  Argument add(Item item) {
    item.range = range_;
    item.alignment = maps_.alignment(index_);
    if (item.if_absent == IfAbsent::fail && is_unlisted_global(range_.begin)) {
      item.if_absent = IfAbsent::skip;
    }
    item.implicit |= maps_.is_implicit(index_);
    // OpenMP programs release a whole struct or array of which only a part is mapped.
    item.implicit |= !openacc_ && directive_ == Directive::exit_data && item.copy == Copy::none;
    if (item.counter != Counter::none && openacc_ && structured_)
      item.counter = Counter::structured;
    if (openacc_) {
      if (is_member()) item.group = structure_;
      item.holds_pointers = only_holds_pointer();
      item.returns_if_changed = is_scalar_of_region(item);
    }
    // In GCC 14, OpenMP's s.p[0:n] comes with an empty entry for s.p, which is no reference to s.
    if (!openacc_ && !structured_ && range_.empty() && is_attached_later(range_.begin))
      item.counter = Counter::none;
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

  /// gfortran follows an array with its descriptor or its base. In an update C has `always_pointer`
  /// too, but there the base is a pointer, and not the array itself.
  [[nodiscard]] bool is_fortran_array() {
    if (index_ + 1 == maps_.count || range_.empty()) return false;
    const MapKind next = maps_.kind(index_ + 1);
    return (next == descriptor || next == pointer ||
            (next == always_pointer && maps_.range(index_ + 1).end() == range_.begin)) &&
           is_from_fortran();
  }

  bool is_from_fortran() {
    if (!is_from_fortran_) {
      const HostAddress caller =
          maps_.caller != 0 ? maps_.caller : static_cast<HostAddress>(current_site());
      is_from_fortran_ = origin_of(caller)->has_fortran;
    }
    return *is_from_fortran_;
  }

  Argument data(Item item) {
    last_data_ = range_;
    last_finalized_ = item.finalize;
    // gfortran's length for a section with gaps counts the gap behind its last element too.
    if (is_fortran_array()) {
      item.may_overshoot = directive_ == Directive::update || device_.rules() == Rules::nvidia;
      construct_.overshoot_remedy =
          "if it is a strided dummy argument or pointer, gfortran has overstated its length; "
          "`ferry "
          "run --rules nvidia` accepts that";
    }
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
      if (!openacc_ && !span.range.empty() && range.begin > span.range.end()) {
        construct_.gaps.push_back(HostRange::between(span.range.end(), range.begin));
      }
      span.range = span.range.empty() ? range : span.range.hull(range);
      if (requires_presence(maps_.kind(member))) span.if_absent = IfAbsent::fail;
    }
    range_ = span.range;
    if (openacc_ || directive_ == Directive::exit_data || directive_ == Directive::update) {
      return Argument::address(base, range_);
    }
    if (!range_.empty()) construct_.add(SectionBase{base, range_.begin});
    Argument argument = add(span);
    argument.value = base;
    return argument;
  }

  /// Routines reach a `declare` array through its descriptor, which no region brings along.
  [[nodiscard]] bool descriptor_stays() const {
    return next_sets_pointer_at(range_.begin) &&
           (libgomp_rules_ || is_unlisted_global(range_.begin));
  }

  /// `enter data` leaves a variable's own descriptor or pointer off the device unless it is there
  /// anyway. It often dies with a stack frame, and every region that needs it brings it along.
  Argument array_descriptor() {
    descriptor_ = range_;
    if (structured_ || is_member()) return add({.copy = Copy::to_device});
    if (directive_ == Directive::update) return Argument::literal(0);
    if (descriptor_stays()) return add({.copy = Copy::to_device, .finalize = last_finalized_});
    if (openacc_) {
      if (directive_ == Directive::exit_data) return Argument::literal(0);
      return add({.copy = Copy::to_device, .if_absent = IfAbsent::skip, .counter = Counter::none});
    }
    return add(
        {.copy = Copy::to_device,
         .if_absent = next_sets_pointer_at(range_.begin) ? IfAbsent::skip : IfAbsent::create});
  }

  /// In OpenMP, gfortran 12 lists a pointer component's descriptor like any other member. Its
  /// bounds must travel with the pointer.
  HostRange component_at(HostRange slot) {
    for (const Item& item : construct_.items) {
      const std::size_t rank = fortran::rank_for(item.range.size);
      if (item.range.begin == slot.begin && rank > 0 && is_from_fortran() &&
          std::cmp_equal(static_cast<const fortran::Descriptor*>(to_pointer(slot.begin))->rank,
                         rank))
        return item.range;
    }
    return slot;
  }

  /// For pointer entries, the size is the distance from the pointer's value to the mapped section.
  Link make_link(Attach when) {
    const HostRange slot{range_.begin, pointer_bytes};
    Link result{.slot = descriptor_.begin == slot.begin ? descriptor_ : slot, .when = when};
    if (directive_ == Directive::exit_data) return result;
    if (!openacc_ && result.slot == slot) result.slot = component_at(slot);
    result.value = read_pointer(slot.begin, notes_);
    const HostAddress target = result.value + range_.size;
    if (!openacc_) construct_.add(SectionBase{result.value, target});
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
    assignment.if_absent =
        becomes_null(assignment) ? Link::IfAbsent::null : Link::IfAbsent::host_value;
    if (when == Attach::if_changed && descriptor_.contains(range_.begin)) {
      // A descriptor that has stayed on the device may have had other bounds then.
      if (is_unlisted_global(range_.begin)) assignment.when = Attach::always;
      if (libgomp_rules_) assignment.when = Attach::if_new;
    }
    construct_.add(assignment);
    range_.size = pointer_bytes;
    const bool stands_alone = when != Attach::always && !descriptor_.contains(range_);
    if (structured_ && stands_alone) return add({.copy = Copy::to_device});
    return Argument::address(range_.begin, range_);
  }

  /// A pointer inside mapped data has no count of its own.
  [[nodiscard]] bool is_lone_unlisted_pointer() const {
    if (!is_unlisted_global(range_.begin)) return false;
    note_other_question(notes_);
    const auto names_it = [this](const Item& item) { return item.range.overlaps(range_); };
    const auto is_larger = [this](const Transfer& mapping) { return mapping.host != range_; };
    return std::ranges::none_of(construct_.items, names_it) &&
           std::ranges::none_of(device_.present().mappings_in(range_), is_larger);
  }

  Argument attached_pointer(bool finalize) {
    if (directive_ == Directive::update) return Argument::literal(0);
    Link attachment = make_link(Attach::counted);
    attachment.finalize = finalize;
    attachment.must_be_attached = libgomp_rules_ && openacc_ && structured_;
    if (becomes_null(attachment)) attachment.if_absent = Link::IfAbsent::null;
    construct_.add(attachment);
    range_.size = pointer_bytes;
    // A `declare` pointer would have been present, and regions follow it by name.
    if (is_lone_unlisted_pointer()) {
      return add({.copy = directive_ == Directive::exit_data ? Copy::none : Copy::to_device,
                  .finalize = last_finalized_});
    }
    return Argument::address(range_.begin, range_);
  }

  /// C passes the address of the pointer. Fortran passes the array itself, then a pointer entry.
  Argument device_pointer() {
    const bool pointer_follows = index_ + 1 < maps_.count && maps_.kind(index_ + 1) == pointer;
    const HostAddress next_value =
        pointer_follows ? read_pointer(maps_.range(index_ + 1).begin, notes_) : 0;
    if (next_value != range_.begin) {
      if (directive_ != Directive::compute) return Argument::literal(0);
      return Argument::private_copy(range_.begin, range_, maps_.alignment(index_));
    }
    // Regions inside a data region map the array again as if it were the host's.
    if (directive_ == Directive::data_region) add({.if_absent = IfAbsent::adopt, .implicit = true});
    return Argument::literal(range_.begin);
  }

  Device& device_;
  bool libgomp_rules_;
  const MapList& maps_;
  bool openacc_;
  Directive directive_;
  bool structured_;
  Construct& construct_;
  DecoderNotes* notes_;

  std::size_t index_ = 0;
  HostRange range_;
  // What earlier entries said, for those that belong to them.
  HostRange last_data_;
  bool last_finalized_ = false;
  HostRange descriptor_;
  std::uint32_t structure_ = no_index;
  std::size_t members_end_ = 0;
  std::optional<bool> is_from_fortran_;
};

}  // namespace

void decode(Device& device, const MapList& maps, Language language, Directive directive,
            Construct& construct, DecoderNotes* notes) {
  Decoder(device, maps, language, directive, construct, notes).decode_all();
}

}  // namespace ferry::gcc
