// Reads a function's body, statement by statement.
#pragma once

#include "virtual-gpu/ptx/module_builder.hpp"
#include "virtual-gpu/ptx/object.hpp"

namespace virtual_gpu::ptx {

/// The outline must have a body. Variables and constants that it brings go into the builder.
Function decode_function(const FunctionOutline& outline, const ObjectNames& names,
                         ModuleBuilder& builder);

}  // namespace virtual_gpu::ptx
