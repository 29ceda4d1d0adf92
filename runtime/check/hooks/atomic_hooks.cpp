// Under -fsanitize=thread, the hooks carry atomic operations out. All are sequentially consistent.
#include <utility>

#include "runtime/check/shadow/access.hpp"

namespace ferry::check {
namespace {

__extension__ using Wide = unsigned __int128;

template <class Word>
bool exchange_if(volatile Word* place, Word& expected, Word wanted) {
  const Word found = __sync_val_compare_and_swap(place, expected, wanted);
  return std::exchange(expected, found) == found;
}

template <class Word>
void note(const volatile Word* place, Kind kind, const void* code) {
  on_range(const_cast<const Word*>(place), sizeof(Word), kind, code);
}

template <class Word>
Word load(const volatile Word* place, const void* code) {
  note(place, Kind::atomic_read, code);
  if constexpr (sizeof(Word) > 8) {
    return __sync_val_compare_and_swap(const_cast<volatile Word*>(place), 0, 0);
  } else {
    return __atomic_load_n(place, __ATOMIC_SEQ_CST);
  }
}

/// Returns the old value.
template <class Word, class Change>
Word modify(volatile Word* place, const void* code, Change change) {
  note(place, Kind::atomic_write, code);
  Word old = *place;
  while (!exchange_if(place, old, static_cast<Word>(change(old)))) {
  }
  return old;
}

template <class Word>
bool compare_exchange(volatile Word* place, Word& expected, Word wanted, const void* code) {
  const Word found = load(place, code);
  if (found != expected) {
    expected = found;
    return false;
  }
  note(place, Kind::atomic_write, code);
  return exchange_if(place, expected, wanted);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): Word is a type.
#define FERRY_CALLER __builtin_return_address(0)
#define FERRY_FETCH(bits, Word, name, result)                                 \
  Word __tsan_atomic##bits##_##name(volatile Word* place, Word value, int) {  \
    note(place, Kind::atomic_read, FERRY_CALLER);                             \
    return modify(place, FERRY_CALLER, [value](Word old) { return result; }); \
  }
#define FERRY_ATOMIC_HOOKS(bits, Word)                                                    \
  Word __tsan_atomic##bits##_load(const volatile Word* place, int) {                      \
    return load(place, FERRY_CALLER);                                                     \
  }                                                                                       \
  Word __tsan_atomic##bits##_exchange(volatile Word* place, Word value, int) {            \
    return modify(place, FERRY_CALLER, [value](Word) { return value; });                  \
  }                                                                                       \
  void __tsan_atomic##bits##_store(volatile Word* place, Word value, int) {               \
    modify(place, FERRY_CALLER, [value](Word) { return value; });                         \
  }                                                                                       \
  FERRY_FETCH(bits, Word, fetch_add, old + value)                                         \
  FERRY_FETCH(bits, Word, fetch_sub, old - value)                                         \
  FERRY_FETCH(bits, Word, fetch_and, old& value)                                          \
  FERRY_FETCH(bits, Word, fetch_or, old | value)                                          \
  FERRY_FETCH(bits, Word, fetch_xor, old ^ value)                                         \
  FERRY_FETCH(bits, Word, fetch_nand, ~(old & value))                                     \
  int __tsan_atomic##bits##_compare_exchange_strong(volatile Word* place, Word* expected, \
                                                    Word wanted, int, int) {              \
    return compare_exchange(place, *expected, wanted, FERRY_CALLER);                      \
  }                                                                                       \
  int __tsan_atomic##bits##_compare_exchange_weak(volatile Word* place, Word* expected,   \
                                                  Word wanted, int, int) {                \
    return compare_exchange(place, *expected, wanted, FERRY_CALLER);                      \
  }                                                                                       \
  Word __tsan_atomic##bits##_compare_exchange_val(volatile Word* place, Word expected,    \
                                                  Word wanted, int, int) {                \
    compare_exchange(place, expected, wanted, FERRY_CALLER);                              \
    return expected;                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

FERRY_ATOMIC_HOOKS(8, std::uint8_t)
FERRY_ATOMIC_HOOKS(16, std::uint16_t)
FERRY_ATOMIC_HOOKS(32, std::uint32_t)
FERRY_ATOMIC_HOOKS(64, std::uint64_t)
FERRY_ATOMIC_HOOKS(128, Wide)

void __tsan_atomic_thread_fence(int /*order*/) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
}
void __tsan_atomic_signal_fence(int /*order*/) {}

}  // extern "C"

}  // namespace ferry::check
