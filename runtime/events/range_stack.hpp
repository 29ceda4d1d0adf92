// The ranges that the program has named, and which of them each thread is in.
#pragma once

#include <string>
#include <string_view>

namespace ferry {

/// A name within the ranges around it. It never changes, and lasts as long as the process.
struct NamedRange {
  /// Null for an outermost one.
  const NamedRange* outer;
  std::string name;
  std::size_t depth;
};

namespace range_stack {

/// Returns null for a range that counts as part of the one around it, since there are too many.
const NamedRange* push(std::string_view name);
/// For a run that nobody observes: it only counts.
void push_unnamed();
/// False if the thread is in none.
bool pop();

/// What this thread's work counts for; may be null. One that has never opened a range works for the
/// main thread, as OpenMP's workers and helpers do.
const NamedRange* current();

}  // namespace range_stack
}  // namespace ferry
