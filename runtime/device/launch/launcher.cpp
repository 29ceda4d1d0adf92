#include "runtime/device/launch/launcher.hpp"

namespace ferry {

void Launcher::launch(Submission& submission, const Launch& launch) {
  submission.queue_has_work = true;
  if (launch.turns == nullptr) return launch_in_turn(submission, launch);
  launch.turns->take(submission, [&] { launch_in_turn(submission, launch); });
}

void Launcher::launch_in_turn(Submission& submission, const Launch& launch) {
  const std::vector<std::uint64_t>& parameters = submission.plan.parameters;
  FerryLaunch request = launch.request;
  request.size = sizeof request;
  request.parameters = parameters.data();
  request.parameter_count = static_cast<std::uint32_t>(parameters.size());

  Tuner::Entry* tuned = policy_.tunes ? tuner_.choose(submission, request, launch.leeway) : nullptr;
  const event::Launch about{launch.name, std::to_array(request.grid), std::to_array(request.block)};
  reporter_.around(submission, about, [&] {
    reporter_.timed(submission, Reporter::WorkKind::kernel, [&] {
      if (tuned != nullptr) Tuner::start(submission, *tuned);
      hand_over(submission, request, launch);
      if (tuned != nullptr) Tuner::end(submission, *tuned);
    });
  });
}

void Launcher::hand_over(Submission& submission, const FerryLaunch& request,
                         const Launch& launch) const {
  if (policy_.notes_kernel_functions) {
    submission.work.function = host_address(request.host.function != nullptr
                                                ? reinterpret_cast<void*>(request.host.function)
                                                : request.kernel);
  }
  submission.queue.launching = &submission.work;
  const Stream& stream = submission.queue.stream;
  const Unlocked unlocked(submission.lock);
  if (launch.instead == nullptr) return stream.launch(request, launch.name);
  backend_.outside_batch([&] { (*launch.instead)(request, stream.native()); });
}

}  // namespace ferry
