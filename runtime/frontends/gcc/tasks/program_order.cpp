#include "runtime/frontends/gcc/tasks/program_order.hpp"

#include "runtime/frontends/gcc/origin.hpp"

namespace ferry::gcc {
namespace {

/// The made-up variable. Until it is set, the thread has no task that the order could concern.
thread_local bool keeps_program_order = false;

}  // namespace

ProgramOrder::ProgramOrder(Directive directive, Waiting waiting, HostAddress caller, void** depend)
    : given_(depend), words_(&memory_) {
  const auto drops_dependences = [caller] { return origin_of(caller)->has_fortran; };
  if (!keeps_program_order && (waiting == Waiting::waits || !drops_dependences())) return;
  keeps_program_order = true;
  if (depend == nullptr && directive == Directive::compute && drops_dependences()) {
    words_ = {to_pointer(1), to_pointer(1), &keeps_program_order};
  } else {
    add_reader(&keeps_program_order);
  }
}

/// See `for_each_dependence` for the two forms.
void ProgramOrder::add_reader(void* variable) {
  const auto word = [this](std::size_t index) { return host_address(given_[index]); };
  if (given_ == nullptr || (word(0) == 0 && word(1) == 0)) {
    words_ = {to_pointer(1), nullptr, variable};
    return;
  }
  const bool is_long = word(0) == 0;
  const std::size_t length = is_long ? 5 + word(1) : 2 + word(0);
  const std::size_t readers_end = is_long ? 5 + word(2) + word(3) + word(4) : length;
  words_.reserve(length + 1);
  words_.assign(given_, given_ + readers_end);
  words_.push_back(variable);
  words_.insert(words_.end(), given_ + readers_end, given_ + length);
  const auto count_it = [&](std::size_t index) { words_[index] = to_pointer(word(index) + 1); };
  count_it(is_long ? 1 : 0);
  if (is_long) count_it(4);
}

}  // namespace ferry::gcc
