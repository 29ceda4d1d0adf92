// A program with a bug may well crash. One that has findings still ends with their summary.
#pragma once

#include <string>
#include <vector>

namespace ferry::check {

/// From now on a fault or an abort that would end this process prints these lines, and ends it with
/// the status for findings. Call it with the records' mutex held.
void set_last_words(const std::vector<std::string>& lines);
/// For a process that is about to end in some other abrupt way.
void say_last_words();

}  // namespace ferry::check
