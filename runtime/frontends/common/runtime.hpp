// The process's one runtime, which every frontend shares. It is made on first use, since other
// libraries' constructors may run before this one's, and never destroyed, since static destructors
// still use it after the exit handlers have run.
#pragma once

#include "runtime/platform/platform.hpp"

namespace ferry {

ProgramRegistry& registry();
/// For a program's destructor, with the address that it was added to the registry with.
void unregister_program(const void* owner_of_program);
Platform& platform();
/// What a call may touch. One that keeps to the heap and the stacks need not ask the loader for
/// libraries that have been opened since the last.
enum class Touches : std::uint8_t { anything, dynamic_storage };
/// Opens the device if need be. Throws if there is no such device.
Device& device(int number, Touches touches = Touches::anything);
/// Task graphs leave it first. No other thread may be using it.
void shut_down_device(int number);
inline bool follows_libgomp() { return platform().settings().rules == Rules::libgomp; }

/// Whether this thread runs a kernel on a device that runs host code.
bool is_in_kernel();

/// Whether the process is ending from the middle of a call, after an error or from a signal
/// handler. Nothing may then wait for a device.
bool is_cut_short();

/// For a process that is about to end: the profile and the trace are written.
void close_observers();

/// For an entry point that must exist, so that its callers do not reach the replaced runtime.
[[noreturn]] void unsupported(const EntryPoint& call, const char* feature) noexcept;

}  // namespace ferry
