// Ferry sees Flang's target tasks on their way to libomp, for what is lost by the time they start.
// Their descriptors lie in the frame that made them, which may have ended, so each gets copies.
// And only the call that makes a task says where its directive stands.
#pragma once

#include "runtime/binary/loaded_object.hpp"
#include "runtime/device/device.hpp"
#include "runtime/frontends/llvm/abi.hpp"

namespace ferry::flang {

/// For the executable or library that has Flang's host code, before that runs.
void watch_target_tasks(const LoadedObject& object);

struct DirectiveCall {
  const clang::Location* location;
  const void* caller;
};

/// For a `nowait` construct: the call that made the calling thread's task, or else the one given.
DirectiveCall origin_of(DirectiveCall deferred);

/// Makes the entries of a region name the copies that the calling thread's task has, if any.
void use_kept_descriptors(Device& device, const clang::MapArrays& maps);

}  // namespace ferry::flang
