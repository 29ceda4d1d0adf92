// The system's OpenMP runtime, libgomp or libomp, which keeps host threads, tasks and the default
// device. Ferry links neither, since both define the same names, and looks functions up on first
// use.
#pragma once

namespace ferry::omp {

/// The definition that the program would have got without Ferry. Throws if there is none.
void* find_host_function(const char* name);

template <class Signature>
Signature* host_function(const char* name) {
  return reinterpret_cast<Signature*>(find_host_function(name));
}

/// Likewise, but libomp's if that is loaded, even behind libgomp.
void* find_libomp_function(const char* name);

template <class Signature>
Signature* libomp_function(const char* name) {
  return reinterpret_cast<Signature*>(find_libomp_function(name));
}

int host_default_device();
void set_host_default_device(int number);

}  // namespace ferry::omp
