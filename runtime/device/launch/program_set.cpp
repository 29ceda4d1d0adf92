#include "runtime/device/launch/program_set.hpp"

#include <algorithm>
#include <utility>

#include "runtime/base/error.hpp"
#include "runtime/device/device.hpp"

namespace ferry {

void ProgramSet::reconcile() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(reconciling_, true)) return;
  const std::unique_ptr<bool, void (*)(bool*)> reset(&reconciling_,
                                                     [](bool* flag) { *flag = false; });
  const std::uint64_t generation = registry_.generation();
  const ProgramRegistry::Programs programs = registry_.programs();

  std::erase_if(entries_, [&](const std::unique_ptr<Entry>& entry) {
    if (std::ranges::find(programs, entry->program) != programs.end()) return false;
    if (entry->loaded != nullptr) {
      device_.queues().drain();
      entry->loaded->finish();
    }
    for (const auto& [key, kernel] : entry->kernels) kernels_.erase(key);
    return true;
  });

  const Backend& backend = device_.backend();
  for (const auto& program : programs) {
    const auto is_its_entry = [&](const auto& entry) { return entry->program == program; };
    if (std::ranges::any_of(entries_, is_its_entry)) continue;
    auto entry = std::make_unique<Entry>(Entry{program});
    if (program->has_globals() && !program->obstacle(backend.plugin(), backend.ordinal())) {
      load(*entry);
    }
    entries_.push_back(std::move(entry));
  }
  generation_.store(generation);
}

void ProgramSet::load(Entry& entry) {
  const Backend::Batch batch(device_.backend());
  auto loaded = std::make_unique<LoadedProgram>(device_);
  entry.program->load(*loaded);
  entry.loaded = std::move(loaded);
}

void ProgramSet::finish(const Program& program) {
  const std::lock_guard lock(mutex_);
  for (const auto& entry : entries_) {
    if (entry->program.get() == &program && entry->loaded != nullptr) entry->loaded->finish();
  }
}

const Kernel* ProgramSet::find_kernel(const void* key) {
  const std::lock_guard lock(mutex_);
  if (const auto found = kernels_.find(key); found != kernels_.end()) return found->second;

  const auto has_kernel = [key](const auto& entry) { return entry->program->has_kernel(key); };
  const auto owner = std::ranges::find_if(entries_, has_kernel);
  if (owner == entries_.end()) return nullptr;
  Entry& entry = **owner;
  if (entry.loaded == nullptr) {
    const Backend& backend = device_.backend();
    if (const auto obstacle = entry.program->obstacle(backend.plugin(), backend.ordinal())) {
      const bool lacks_gpu = !backend.is_discrete() && entry.program->has_gpu_code();
      throw Error(
          "the program has no code for {} ({}): {}; rebuild it with `ferry cc --device {}`{}",
          backend.label(), backend.info().architecture, *obstacle, backend.plugin().name,
          lacks_gpu ? ", or run its GPU code on the CPU with `--device virtual`" : "");
    }
    load(entry);
  }
  const Kernel& kernel =
      entry.kernels.emplace(key, entry.program->make_kernel(*entry.loaded, key)).first->second;
  kernels_.emplace(key, &kernel);
  return &kernel;
}

}  // namespace ferry
