#include "runtime/observers/observers.hpp"

#include <algorithm>
#include <vector>

#include "runtime/device/checker.hpp"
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

class Observers final : public Observer {
 public:
  void observe(std::string_view device, const Event& event) override {
    for (const auto& observer : list) observer->observe(device, event);
  }
  [[nodiscard]] Detail detail() const override {
    return (*std::ranges::max_element(list, {}, &Observer::detail))->detail();
  }
  void finish() override { std::ranges::for_each(list, &Observer::finish); }
  void close() override { std::ranges::for_each(list, &Observer::close); }

  std::vector<std::unique_ptr<Observer>> list;
};

}  // namespace

std::unique_ptr<Observer> make_observers(const Settings& settings) {
  auto all = std::make_unique<Observers>();
  all->list.push_back(make_log(settings.log));
  all->list.push_back(make_nvtx());
  if (checker != nullptr) all->list.push_back(std::make_unique<CheckerLink>());
  if (settings.profile) all->list.push_back(make_profile(*settings.profile));
  if (settings.trace) all->list.push_back(make_trace(*settings.trace));
  std::erase(all->list, nullptr);
  return all->list.empty() ? nullptr : std::move(all);
}

void prepare_output_files(const Settings& settings) {
  const auto is_file = [](const std::optional<std::string>& name) {
    return name && !name->empty() && !OutputFile::is_stream(*name);
  };
  if (settings.profile && is_file(settings.profile)) make_profile(*settings.profile)->close();
  if (settings.trace && is_file(settings.trace)) make_trace(*settings.trace)->close();
}

}  // namespace ferry
