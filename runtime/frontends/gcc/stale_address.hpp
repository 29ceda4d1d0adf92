// With optimisation, GCC 12 can leave the address of a firstprivate scalar unwritten if the OpenACC
// region does not read it.
#pragma once

#include <sys/mman.h>

#include <cerrno>

#include "runtime/binary/loaded_object.hpp"
#include "runtime/frontends/common/decoder_notes.hpp"

namespace ferry::gcc {

/// A real one lies in the caller's frame or is static, so this seldom asks the system.
inline bool is_stale_address(HostRange scalar, DecoderNotes* notes) {
  constexpr std::size_t page_bytes = 4096;
  constexpr std::size_t nearby_frames = std::size_t{64} << 10U;
  if (scalar.size > sizeof(long double)) return false;
  if (scalar.begin - host_address(__builtin_frame_address(0)) < nearby_frames) return false;
  if (is_static(scalar.begin)) return false;
  note_other_question(notes);
  unsigned char resident = 0;
  return mincore(to_pointer(scalar.begin / page_bytes * page_bytes), 1, &resident) != 0 &&
         errno == ENOMEM;
}

}  // namespace ferry::gcc
