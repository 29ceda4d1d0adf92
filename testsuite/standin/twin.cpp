#include "testsuite/standin/twin.hpp"

#include <dlfcn.h>
#include <ffi.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <thread>

#include "runtime/base/elf_view.hpp"
#include "runtime/base/loaded_object.hpp"
#include "runtime/base/mapped_file.hpp"
#include "testsuite/standin/machine.hpp"

namespace standin {
namespace {

/// f$_omp_fn$0 is the local symbol f._omp_fn.0.
void* find_gcc_twin(std::string name) {
  std::ranges::replace(name, '$', '.');
  for (const auto& object : ferry::LoadedObject::all()) {
    const ferry::MappedFile mapped(object.path.c_str());
    for (const auto& symbol : ferry::ElfView(mapped.bytes()).symbols(SHT_SYMTAB)) {
      if (symbol.name == name) return reinterpret_cast<void*>(object.base + symbol.entry.st_value);
    }
  }
  return nullptr;
}

void* open_host_image() {
  const char* path = std::getenv("STANDIN_TWIN");
  const ferry::MappedFile mapped(path != nullptr ? path : "/proc/self/exe");
  const ferry::ElfView program(mapped.bytes());
  const Elf64_Shdr* section = program.section(".llvm.offloading");
  if (section == nullptr) violation("the twin's file has no offload images");
  for (auto rest = program.contents(*section); !rest.empty(); rest = rest.subspan(1)) {
    if (ferry::ElfView(rest).header().e_machine != EM_X86_64) continue;
    const int file = memfd_create("twin", MFD_CLOEXEC);
    require(write(file, rest.data(), rest.size()) == std::ssize(rest),
            "cannot copy the twin's image");
    void* image = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
    if (image == nullptr) violation(dlerror());
    return image;
  }
  violation("there is no x86-64 image to take twins from; set STANDIN_TWIN");
}

void* find_twin(const CUfunc_st& kernel) {
  static auto& twins = *new std::map<std::string, void*>;
  void*& twin = twins[kernel.name];
  if (twin == nullptr && kernel.module->is_ptx) twin = find_gcc_twin(kernel.name);
  // A hand-written kernel's twin is an export of the program's.
  if (twin == nullptr && !kernel.name.starts_with("__omp_offloading"))
    twin = dlsym(RTLD_DEFAULT, kernel.name.c_str());
  if (twin == nullptr && !kernel.module->is_ptx) {
    static void* const image = open_host_image();
    twin = dlsym(image, kernel.name.c_str());
  }
  if (twin == nullptr) violation("there is no host twin of " + kernel.name);
  return twin;
}

/// Twins run apart from the program's threads, whose OpenMP state they would see and change.
class KernelThread {
 public:
  KernelThread() {
    std::thread([this] {
      std::unique_lock lock(mutex_);
      while (true) {
        changed_.wait(lock, [this] { return job_ != nullptr; });
        (*job_)();
        job_ = nullptr;
        changed_.notify_all();
      }
    }).detach();
  }

  void run(const std::function<void()>& job) {
    std::unique_lock lock(mutex_);
    job_ = &job;
    changed_.notify_all();
    changed_.wait(lock, [this] { return job_ == nullptr; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* job_ = nullptr;
};

}  // namespace

void run_twin(const CUfunc_st& kernel, std::vector<std::uint64_t> parameters) {
  void* twin = find_twin(kernel);
  if (kernel.module->is_ptx) parameters.resize(1);
  std::vector<ffi_type*> types(parameters.size(), &ffi_type_uint64);
  std::vector<void*> values;
  values.reserve(parameters.size());
  for (std::uint64_t& parameter : parameters) values.push_back(&parameter);
  ffi_cif signature{};
  ffi_prep_cif(&signature, FFI_DEFAULT_ABI, static_cast<unsigned>(types.size()), &ffi_type_void,
               types.data());
  static auto* const thread = new KernelThread;
  thread->run(
      [&] { ffi_call(&signature, reinterpret_cast<void (*)()>(twin), nullptr, values.data()); });
}

}  // namespace standin
