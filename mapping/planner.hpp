// The mapping rules of OpenACC and OpenMP. The planner changes the present table and says what to
// copy; it touches no device, takes no lock and never reads the user's memory.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "mapping/construct.hpp"
#include "mapping/layout.hpp"
#include "mapping/plan.hpp"
#include "mapping/present_table.hpp"

namespace ferry {

/// What a construct is entered for, which decides who else can reach its memory.
enum class Scope : std::uint8_t {
  data,
  queued_kernel,
  /// Its exit is planned before the kernel ends, so that one wait covers the downloads too.
  blocking_kernel,
};

/// One per device, used under its mutex. Each call applies completely, or is refused and changes
/// nothing. `now` is the ticket of the work that will carry the plan out.
class Planner {
 public:
  using Outcome = std::optional<Refusal>;

  explicit Planner(PresentTable& table, Spacing spacing = Spacing::tight)
      : table_(table), layout_(spacing) {}

  Outcome enter(Construct& construct, Scope scope, BlockSource& source, Ticket now, Plan& plan);
  Outcome exit(const Construct& construct, Scope scope, Ticket now, Plan& plan);
  Outcome update(const Construct& construct, Ticket now, Plan& plan);

  /// The program may know the device address of whatever was mapped up to `sequence`.
  void expose(std::uint64_t sequence) {
    seen_until_ = sequence;
    was_exposed_ = true;
  }
  // For a launch that has not come through the planner.
  void note_kernel(Ticket now) { seen_until_ = now.sequence; }
  /// What an exit does to a mapping that stays.
  static void let_go(Mapping& mapping, Scope scope, Ticket now) {
    if (mapping.block != nullptr) mapping.block->shared = true;
    if (scope == Scope::data) return;
    mapping.named_by_kernel = true;
    if (scope != Scope::blocking_kernel) return;
    // Whoever drops the last reference must not download before this kernel has written.
    if (mapping.last_kernel.queue != now.queue && mapping.last_kernel.sequence != 0)
      mapping.several_kernels = true;
    mapping.last_kernel = now;
  }

 private:
  /// A mapping that the construct names. With the blocks in `Layout`, these are the journal: all
  /// that a refusal has to undo is to erase the created ones.
  struct Visit {
    Mapping* mapping = nullptr;
    std::uint32_t piece = no_index;
    bool created = false;
    bool adopted = false;
    bool uploaded_whole = false;
    bool only_read = false;
    bool counted_structured = false;
    bool counted_dynamic = false;
  };

  // Shared by all plans: planner.cpp.
  void begin(const Construct& construct, Ticket now, Plan& plan);
  Outcome end(Outcome outcome);
  Visit& visit(Mapping& mapping);
  bool should_count(const Construct& construct, const Item& item, Mapping& mapping);
  Outcome resolve_existing(const Construct& construct);
  /// See Role.
  static bool ignores(const Mapping& mapping, const Item& item) {
    return item.holds_pointers && mapping.role == Role::successor;
  }
  static Outcome check_found(const Item& item, const Mapping* found);
  void add_transfers(const Mapping& mapping, HostRange range, std::vector<Transfer>& transfers);
  Mapping* find_holder(const Link& link);
  [[nodiscard]] bool is_seen(const Mapping& mapping) const {
    return mapping.ready.sequence <= seen_until_;
  }

  // planner_entry.cpp
  Outcome resolve_entry(const Construct& construct);
  Mapping& create(const Item& item, HostRange range, std::uint32_t piece);
  Mapping* absorb_created(const Item& item);
  std::uint32_t piece_for(const Item& item);
  Outcome check_groups(const Construct& construct);
  enum class Extend : std::uint8_t { created, all };
  void extend_to_bases(const Construct& construct, Extend which);
  Outcome resolve_arguments(const Construct& construct);
  void place_created(Scope scope);
  void commit_gaps(const Construct& construct);
  void commit_items(Construct& construct);
  void commit_link(Link& link, Matching matching);
  void commit_arguments(Construct& construct);

  // planner_placeholders.cpp
  bool replace_placeholders(const Item& item);
  void commit_roles(Construct& construct, Scope scope);

  // planner_reach.cpp
  void gather_reach(const Construct& construct);
  void gather_unnamed(const Construct& construct);

  // planner_exit.cpp
  void count_down_attachments(const Construct& construct);
  void restore_detached(const Construct& construct);
  void leave(Mapping& mapping, Scope scope);
  void release_memory(const Mapping& mapping);

  PresentTable& table_;
  Plan* plan_ = nullptr;
  Ticket now_;
  /// Nobody knows the addresses of mappings that became ready after this, or can follow a pointer
  /// to them.
  std::uint64_t seen_until_ = 0;
  bool was_exposed_ = false;
  std::vector<Visit> visits_;
  Layout layout_;
  /// By item: its mapping, or null.
  std::vector<Mapping*> found_;
  /// By argument: the mapping that translates it, or its piece.
  struct Source {
    Mapping* mapping = nullptr;
    std::uint32_t piece = no_index;
  };
  std::vector<Source> sources_;
  /// Hidden until the entry is committed or refused.
  struct Replaced {
    Mapping* mapping;
    HostRange range;
  };
  std::vector<Replaced> replaced_;
  std::vector<bool> detached_;
  std::vector<Mapping*> reachable_;
  std::uint32_t open_group_ = no_index;
  std::uint32_t open_group_piece_ = no_index;
};

}  // namespace ferry
