#include "runtime/observers/nvtx.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "runtime/base/text.hpp"
#include "runtime/observers/event_context.hpp"

namespace ferry {
namespace {

class Nvtx final : public Observer {
 public:
  explicit Nvtx(void* library)
      : push_(reinterpret_cast<decltype(push_)>(dlsym(library, "nvtxRangePushA"))),
        pop_(reinterpret_cast<decltype(pop_)>(dlsym(library, "nvtxRangePop"))) {}

  [[nodiscard]] Detail detail() const override { return Detail::contexts; }

  void observe(std::string_view /*device*/, const Event& event) override {
    if (push_ == nullptr || pop_ == nullptr) return;
    event.match(
        [&](const event::CallBegan& call) {
          const SourceLocation& location = context_of(event).place->location;
          push_(escaped(text("{} at {}", call.name,
                             location.is_in_template() ? location.full() : location.place()))
                    .c_str());
        },
        [&](const event::CallEnded& /*call*/) { pop_(); },
        [&](const event::RangeBegan& range) { push_(escaped(range.name).c_str()); },
        [&](const event::RangeEnded& /*range*/) { pop_(); });
  }

 private:
  int (*push_)(const char* message);
  int (*pop_)();
};

}  // namespace

std::unique_ptr<Observer> make_nvtx() {
  // That is how a tool tells NVTX where it is.
  if (std::getenv("NVTX_INJECTION64_PATH") == nullptr) return nullptr;
  // CUDA 12.9 has renamed the library.
  for (const char* name : {"libnvtx3interop.so.1", "libnvToolsExt.so.1"}) {
    if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL)) return std::make_unique<Nvtx>(library);
  }
  return nullptr;
}

}  // namespace ferry
