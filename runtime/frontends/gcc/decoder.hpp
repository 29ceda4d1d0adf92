// Turns the three parallel arrays of a GCC offload call into a construct.
#pragma once

#include <cstdint>

#include "mapping/construct.hpp"
#include "runtime/device/device.hpp"
#include "runtime/frontends/common/decoder_notes.hpp"
#include "runtime/frontends/gcc/map_list.hpp"

namespace ferry::gcc {

enum class Language : std::uint8_t { openacc, openmp };
enum class Directive : std::uint8_t { compute, data_region, enter_data, exit_data, update };

/// Argument i of the construct is the slot of entry i. Throws on a kind that it does not know.
void decode(Device& device, const MapList& maps, Language language, Directive directive,
            Construct& construct, DecoderNotes* notes = nullptr);

}  // namespace ferry::gcc
