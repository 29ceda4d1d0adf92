// The checker's start and end, and what it makes of the runtime's events.
#pragma once

namespace ferry::check {

/// Before any instrumented code runs. It can be called again.
void start();

}  // namespace ferry::check
