#include "runtime/tasks/device_work.hpp"

#include <cstring>

#include "runtime/base/error.hpp"
#include "runtime/base/fault_trap.hpp"
#include "runtime/device/launch/loaded_program.hpp"

namespace ferry::graph {
namespace {

/// What one launch needs, wherever it is called.
struct Invocation {
  Task& task;
  FerryTaskCall call;
  std::shared_ptr<const Failure> failure{};
};

const Kernel& kernel_for(const Task& task, Device& device) {
  FerryTaskImage& image = *task.image;
  const std::lock_guard lock(image.mutex);
  if (const auto found = image.kernels.find({device.number(), task.name});
      found != image.kernels.end())
    return found->second;
  std::unique_ptr<LoadedProgram>& program = image.programs[device.number()];
  if (program == nullptr) {
    const bool is_elf = image.bytes.starts_with("\177ELF");
    const FerryBytes part{image.bytes.c_str(), image.bytes.size() + (is_elf ? 0 : 1)};
    auto loading = std::make_unique<LoadedProgram>(device);
    loading->load_image({is_elf ? FERRY_IMAGE_ELF : FERRY_IMAGE_PTX, 1, &part});
    program = std::move(loading);
  }
  return image.kernels.emplace(std::pair(device.number(), task.name), program->kernel(task.name))
      .first->second;
}

/// A FerryHostCall wrapper. A callable has no use for the kernel that it is given.
void run_trapped(void (*kernel)(void*), void* kernel_data, std::uint64_t context) {
  auto& invocation = *static_cast<Invocation*>(to_pointer(context));
  const auto fault = trap_faults([&] {
    if (invocation.task.kind == FERRY_TASK_KERNEL) return kernel(kernel_data);
    call_body(invocation.task, invocation.call, invocation.failure);
  });
  if (fault) {
    invocation.failure = std::make_shared<Failure>(text("{} faulted: {} at the address {:#x}",
                                                        invocation.task.description(),
                                                        strsignal(fault->signal), fault->address));
  }
}

void run_body_as_launch(Invocation& invocation, Device& device, QueueChoice queue) {
  const Task& task = invocation.task;
  LocalConstruct construct(task.uses.size());
  for (const Use& use : task.uses) {
    if (use.region == nullptr) {
      construct->pass(Argument::literal(use.value));
      continue;
    }
    const HostRange range = use.region->range;
    const std::uint32_t item = construct->add(Item{.range = range,
                                                   .if_absent = IfAbsent::fail,
                                                   .counter = Counter::none,
                                                   .only_read = !use.writes});
    construct->pass(Argument::address(range.begin, range, item));
  }

  // The queue's history keeps the name beyond the task.
  Launch launch{.name = lasting_text(task.name.empty() ? "task" : task.name)};
  const std::function on_stream = [&](const FerryLaunch& request, void* stream) {
    invocation.call.pointers = request.parameters;
    invocation.call.stream = stream;
    if (device.backend().is_discrete()) {
      call_body(invocation.task, invocation.call, invocation.failure);
    } else {
      run_trapped(nullptr, nullptr, host_address(&invocation));
    }
  };
  if (task.kind == FERRY_TASK_CALLABLE) {
    launch.instead = &on_stream;
  } else {
    launch.request.kernel = kernel_for(task, device).handle;
    launch.request.shared_bytes = task.shared_bytes;
    launch.request.host = {.function = nullptr,
                           .wrapper = run_trapped,
                           .context = host_address(&invocation),
                           .own_thread = 0};
    if (device.backend().is_discrete()) set_shape(launch.request, task.grid, task.block);
  }
  device.run(*construct, launch, queue);
}

void run_directives(Invocation& invocation, Device& device, DeviceSelector select) {
  Task& task = invocation.task;
  std::vector<std::uint64_t> pointers;
  pointers.reserve(task.uses.size());
  for (const Use& use : task.uses) {
    pointers.push_back(
        use.region == nullptr
            ? use.value
            : bits(device.present().find(use.region->range).value_or(DeviceAddress::null)));
  }
  invocation.call.pointers = pointers.data();
  select(task.kind, device.number());
  call_body(task, invocation.call, invocation.failure);
  if (!device.backend().is_discrete()) device.queues().wait(invocation.call.queue);
}

}  // namespace

Site site_of(const Task& task) {
  std::string name = task.name;
  std::ranges::replace(name, ';', ':');
  return site_of_lasting_text(
      lasting_text(text(";{};{};{};0;;", task.file, name.empty() ? "a task" : name, task.line)));
}

int call_body(Task& task, FerryTaskCall& call, std::shared_ptr<const Failure>& failure) {
  const int outcome =
      task.run == nullptr ? int{FERRY_TASK_RETURNED} : task.run(task.storage.data(), &call);
  if (outcome == FERRY_TASK_THREW) {
    failure =
        std::make_shared<Failure>(task.description() + " threw an exception",
                                  std::shared_ptr<void>(call.exception, call.destroy_exception));
  }
  return outcome;
}

std::shared_ptr<const Failure> run_on_device(Task& task, Device& device, int queue,
                                             DeviceSelector select) {
  const bool is_discrete = device.backend().is_discrete();
  Invocation invocation{task, {}};
  invocation.call.device = device.number();
  invocation.call.ordinal = device.backend().ordinal();
  invocation.call.queue = queue;
  invocation.call.is_on_host = is_discrete ? 0 : 1;
  if (task.run != nullptr) device.backend().make_current();
  if (task.kind == FERRY_TASK_OPENACC || task.kind == FERRY_TASK_OPENMP) {
    run_directives(invocation, device, select);
  } else if (task.kind == FERRY_TASK_PREFETCH) {
    for (const Use& use : task.uses) {
      if (use.region != nullptr) device.advice().prefetch(use.region->range);
    }
  } else {
    run_body_as_launch(invocation, device,
                       is_discrete ? QueueChoice::numbered(queue) : QueueChoice::blocking());
  }
  return invocation.failure;
}

}  // namespace ferry::graph
