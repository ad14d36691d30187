#include "core/plain_numbers.h"

#include <locale>
#include <mutex>

namespace voxcl {
namespace {

/// The locales that all threads share. C++ has no other, so it is changed only if it must be.
class GlobalLocales {
 public:
  static GlobalLocales& Get() {
    static GlobalLocales shared;
    return shared;
  }

  void Enter() {
    const std::scoped_lock lock(mutex_);
    if (users_++ > 0) return;
    of_c_ = std::setlocale(LC_ALL, nullptr);
    of_streams_ = std::locale();
    const auto& marks = std::use_facet<std::numpunct<char>>(of_streams_);
    if (marks.decimal_point() == '.' && marks.grouping().empty()) return;
    // A locale with a facet of its own has no name, so it leaves C's locale alone.
    std::locale::global(std::locale(of_streams_, new std::numpunct<char>));
  }

  // This also undoes what ITK's VTK reader does to C's locale.
  void Leave() {
    const std::scoped_lock lock(mutex_);
    if (--users_ > 0) return;
    if (std::locale() != of_streams_) std::locale::global(of_streams_);
    if (std::setlocale(LC_ALL, nullptr) != of_c_) std::setlocale(LC_ALL, of_c_.c_str());
  }

 private:
  std::mutex mutex_;
  std::size_t users_ = 0;
  std::string of_c_;
  std::locale of_streams_;
};

}  // namespace

PlainNumbers::PlainNumbers() {
  GlobalLocales::Get().Enter();
#ifdef _WIN32
  previous_mode_ = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
  previous_ = std::setlocale(LC_NUMERIC, nullptr);
  std::setlocale(LC_NUMERIC, "C");
#else
  static locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  previous_ = uselocale(plain);
#endif
}

PlainNumbers::~PlainNumbers() {
#ifdef _WIN32
  std::setlocale(LC_NUMERIC, previous_.c_str());
  _configthreadlocale(previous_mode_);
#else
  uselocale(previous_);
#endif
  GlobalLocales::Get().Leave();
}

}  // namespace voxcl
