#include "runtime/frontends/common/known_calls.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <unordered_map>
#include <vector>

#include "mapping/replay/data_environment.hpp"
#include "runtime/frontends/common/runtime.hpp"

namespace ferry {

class KnownCall {
 public:
  /// If the call is this one, the construct takes its literals.
  bool take(const RawCall& call, std::uint64_t programs) {
    if (!is_valid_ || programs != programs_ || call.context != context_ ||
        call.addresses[0].size() != addresses_[0].size())
      return false;
    for (const auto [entry, argument] : notes_.literals) {
      (*kept_).arguments[argument].value = host_address(call.addresses[0][entry]);
      for (std::size_t array = 0; array < addresses_.size(); ++array) {
        if (!addresses_[array].empty()) addresses_[array][entry] = call.addresses[array][entry];
      }
    }
    // Pointers are read only now that their addresses are known to be the call's own.
    return std::ranges::equal(addresses_, call.addresses, has_same_bytes) &&
           std::ranges::equal(others_, call.others, has_same_bytes) &&
           std::ranges::all_of(notes_.reads, [](DecoderNotes::Read read) {
             return read_pointer(read.slot, nullptr) == read.value;
           });
  }

  /// Before it is decoded anew.
  DecoderNotes& reset() {
    is_valid_ = false;
    kept_.reset();
    notes_.reads.clear();
    notes_.literals.clear();
    notes_.is_complete = true;
    return notes_;
  }

  void remember(const RawCall& call, std::uint64_t programs) {
    is_valid_ = notes_.is_complete;
    programs_ = programs;
    context_ = call.context;
    for (std::size_t array = 0; array < addresses_.size(); ++array)
      addresses_[array].assign(call.addresses[array].begin(), call.addresses[array].end());
    for (std::size_t array = 0; array < others_.size(); ++array)
      others_[array].assign(call.others[array].begin(), call.others[array].end());
  }

  Construct& construct() { return *kept_; }
  /// Whether decoding it again would most likely be of no use either.
  [[nodiscard]] bool is_hopeless() const { return !notes_.is_complete; }

 private:
  static constexpr auto has_same_bytes = [](const auto& own, const auto& other) {
    return own.size() == other.size() &&
           (own.empty() ||
            std::memcmp(static_cast<const void*>(own.data()),
                        static_cast<const void*>(other.data()), other.size_bytes()) == 0);
  };

  bool is_valid_ = false;
  /// Another library may lie where one has been closed.
  std::uint64_t programs_ = 0;
  decltype(RawCall::context) context_{};
  std::array<std::vector<void*>, 2> addresses_;
  std::array<std::vector<std::byte>, 2> others_;
  DecoderNotes notes_;
  KeptConstruct kept_;
};

namespace {

class KnownCalls {
 public:
  /// Null for a call that has not come lately, so that those which never come again cost no memory.
  KnownCall* find(const RawCall& call) {
    Recent& recent = recent_[call.hash >> (64 - recent_bits)];
    if (recent.hash == call.hash && recent.known != nullptr) return recent.known;
    const bool came_lately = std::exchange(recent.hash, call.hash) == call.hash;
    const auto found = calls_.find(call.hash);
    recent.known = found != calls_.end()                   ? &found->second
                   : came_lately || came_before(call.hash) ? &add(call)
                                                           : nullptr;
    return recent.known;
  }

  /// A launch from inside a kernel, or from a tool's callback, must leave the outer one's alone.
  bool is_in_use = false;

 private:
  static constexpr unsigned recent_bits = 10;
  /// An entry takes about 400 bytes, and a call as much as a few of them.
  static constexpr std::size_t most_entries = std::size_t{1} << 16U;

  struct Recent {
    std::uint64_t hash = 0;
    KnownCall* known = nullptr;
  };

  /// A second chance, by other bits, for calls that take turns in one place of `recent_`.
  bool came_before(std::uint64_t hash) {
    const auto mark = static_cast<std::uint32_t>(hash >> 32U);
    return std::exchange(marks_[mark % marks_.size()], mark) == mark;
  }

  KnownCall& add(const RawCall& call) {
    const std::size_t entries = call.addresses[0].size() + 4;
    if (entries_ + entries > most_entries) {
      calls_.clear();
      recent_ = {};
      marks_ = {};
      entries_ = 0;
    }
    entries_ += entries;
    return calls_[call.hash];
  }

  std::array<Recent, std::size_t{1} << recent_bits> recent_{};
  std::array<std::uint32_t, 4096> marks_{};
  std::unordered_map<std::uint64_t, KnownCall> calls_;
  std::size_t entries_ = 0;
};

constinit thread_local KnownCalls* threads_calls = nullptr;

/// Not a thread_local object: static destructors launch kernels after those are gone.
KnownCalls& known_calls() {
  if (threads_calls != nullptr) return *threads_calls;
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* calls) {
      threads_calls = nullptr;
      delete static_cast<KnownCalls*>(calls);
    });
    return made;
  }();
  threads_calls = new KnownCalls;
  pthread_setspecific(key, threads_calls);
  return *threads_calls;
}

}  // namespace

bool CallConstruct::find(const RawCall& call) {
  KnownCalls& calls = known_calls();
  KnownCall* known = calls.is_in_use ? nullptr : calls.find(call);
  if (known == nullptr || known->is_hopeless()) {
    construct_ = &**std::construct_at(&local_.construct, call.addresses[0].size());
    return false;
  }
  calls.is_in_use = true;
  known_ = known;
  construct_ = &known->construct();
  if (known->take(call, registry().generation())) return true;
  notes_ = &known->reset();
  return false;
}

void CallConstruct::remember(const RawCall& call) {
  known_->remember(call, registry().generation());
}

void CallConstruct::release() {
  if (known_ == nullptr) return std::destroy_at(&local_.construct);
  threads_calls->is_in_use = false;
}

}  // namespace ferry
