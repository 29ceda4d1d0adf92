#include "runtime/observers/observers.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <mutex>
#include <vector>

#include "runtime/base/error.hpp"
#include "runtime/base/job.hpp"
#include "runtime/events/checker.hpp"
#include "runtime/observers/log.hpp"
#include "runtime/observers/nvtx.hpp"
#include "runtime/observers/output_file.hpp"
#include "runtime/observers/profile.hpp"
#include "runtime/observers/trace.hpp"

namespace ferry {
namespace {

class CheckerLink final : public Observer {
 public:
  void observe(std::string_view device, const Event& event) override {
    checker->observe(device, event);
  }
  [[nodiscard]] Detail detail() const override { return checker->detail(); }
  void close() override { checker->close(); }
};

using ObserverList = std::vector<std::unique_ptr<Observer>>;

ObserverList observers_without_files(const Settings& settings) {
  ObserverList list;
  list.push_back(make_log(settings.log));
  list.push_back(make_nvtx());
  if (checker != nullptr) list.push_back(std::make_unique<CheckerLink>());
  std::erase(list, nullptr);
  return list;
}

class Observers final : public Observer {
 public:
  Observers(Settings settings, ObserverList list)
      : settings_(std::move(settings)),
        list_(std::move(list)),
        detail_((*std::ranges::max_element(list_, {}, &Observer::detail))->detail()) {
    // A child may change its directory before it starts.
    std::error_code ignored;
    for (std::optional<std::string>* file : {&settings_.profile, &settings_.trace}) {
      if (*file && !(*file)->empty()) *file = std::filesystem::absolute(**file, ignored);
    }
  }

  void observe(std::string_view device, const Event& event) override {
    if (is_parents_.load()) start_in_child();
    for (const auto& observer : list_) observer->observe(device, event);
  }
  [[nodiscard]] Detail detail() const override { return detail_; }
  void finish() override {
    if (!is_parents_.load()) std::ranges::for_each(list_, &Observer::finish);
  }
  void close() override {
    if (!is_parents_.load()) std::ranges::for_each(list_, &Observer::close);
  }
  void after_fork() override {
    // A thread that is gone may have held it.
    new (&starting_) std::mutex;
    is_parents_.store(true);
  }

 private:
  /// Only now, since most children never do device work and should leave no files.
  [[gnu::cold]] void start_in_child() {
    const std::lock_guard lock(starting_);
    if (!is_parents_.load()) return;
    std::ranges::move(list_, std::back_inserter(ancestors_));
    list_ = observers_without_files(settings_);
    try {
      if (settings_.profile) list_.push_back(make_profile(*settings_.profile));
      if (settings_.trace && OutputFile::is_stream(*settings_.trace)) {
        throw Error("{} has its parent's trace; give --trace a file", in_quotes(*settings_.trace));
      }
      if (settings_.trace) list_.push_back(make_trace(*settings_.trace));
    } catch (const Error& error) {
      print_line(text("warning: {}a forked process's work is not all recorded: {}", rank_prefix(),
                      error.what()));
    }
    is_parents_.store(false);
  }

  Settings settings_;
  ObserverList list_;
  const Detail detail_;
  /// In a forked child, until its first event. Clearing it publishes the child's own list.
  std::atomic<bool> is_parents_{false};
  std::mutex starting_;
  /// The fork may have caught these in the middle of a change, so they are left alone.
  ObserverList ancestors_;
};

}  // namespace

std::unique_ptr<Observer> make_observers(const Settings& settings) {
  ObserverList list = observers_without_files(settings);
  if (settings.profile) list.push_back(make_profile(*settings.profile));
  if (settings.trace) list.push_back(make_trace(*settings.trace));
  return list.empty() ? nullptr : std::make_unique<Observers>(settings, std::move(list));
}

void prepare_output_files(const Settings& settings) {
  const auto is_file = [](const std::optional<std::string>& name) {
    return name && !name->empty();
  };
  if (is_file(settings.profile) || is_file(settings.trace) || is_file(settings.check_report))
    export_run_id();
  if (settings.profile && is_file(settings.profile))
    OutputFile::prepare(*settings.profile, "profile", empty_profile());
  if (settings.trace && is_file(settings.trace))
    OutputFile::prepare(*settings.trace, "trace", empty_trace());
}

}  // namespace ferry
