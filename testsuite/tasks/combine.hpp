// What a task of the random graphs computes, on the host and on a GPU.
#pragma once

namespace ferry::test {

using Word = unsigned long;
constexpr Word buffer_words = 1024;

/// The share of one of several threads. It is constexpr, which makes it GPU code too.
constexpr void combine(Word* target, const Word* one, const Word* other, Word salt, bool overwrites,
                       Word thread, Word threads) {
  constexpr Word gap = 61;
  for (Word index = gap * thread; index < buffer_words; index += gap * threads)
    target[index] = (overwrites ? 0 : 5 * target[index]) + (3 * one[index]) + other[index] + salt;
  for (Word index = thread; overwrites && index < buffer_words; index += threads) {
    if (index % gap != 0) target[index] = salt;
  }
}

}  // namespace ferry::test
