// Keeps NVIDIA's driver alive for the work of static destructors and exit handlers. It registers
// its own exit handler as it starts, which is after theirs, so it would shut down before them.
// Starting it sooner would leave a program that forks first without a GPU in its children.
//
// So Ferry stands in front of glibc's __cxa_atexit, and moves the driver's handlers to where they
// would be if a library's constructor had started it: to the driver's own unloading.
#pragma once

namespace ferry::driver_exit {

/// For an exit handler that runs before the driver's. False if Ferry has seen none of those, as
/// when it was itself opened with dlopen.
bool hold_back();
/// For Ferry's destructor, which runs after the program's and before the driver's.
void release();

}  // namespace ferry::driver_exit
