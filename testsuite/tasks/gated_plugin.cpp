// The host plugin, with transfers that a test can hold up.
#include "testsuite/tasks/gated_plugin.hpp"

#include <dlfcn.h>
#include <ferry/plugin.h>

namespace {

const FerryPlugin* inner = nullptr;
void (*before_transfer)(const void* host) = [](const void*) {};

FerryPlugin gated(FerryPlugin table) {
  table.upload = [](FerryQueue* queue, FerryAddress to, const void* from, size_t bytes) {
    before_transfer(from);
    return inner->upload(queue, to, from, bytes);
  };
  table.download = [](FerryQueue* queue, void* to, FerryAddress from, size_t bytes) {
    before_transfer(to);
    return inner->download(queue, to, from, bytes);
  };
  return table;
}

}  // namespace

void call_before_transfers(void (*hook)(const void* host)) { before_transfer = hook; }

const FerryPlugin* ferry_plugin_query(uint32_t runtime_version) {
  void* library = dlopen(HOST_PLUGIN, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return nullptr;
  inner = reinterpret_cast<decltype(&ferry_plugin_query)>(dlsym(library, "ferry_plugin_query"))(
      runtime_version);
  static const FerryPlugin table = gated(*inner);
  return &table;
}
