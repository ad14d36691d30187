#include "cli/signals.h"

#include <csignal>
#include <thread>

#ifndef _WIN32
#include <unistd.h>
#endif

#include "core/staged_file.h"

namespace voxcl::cli {

#ifdef _WIN32

// Windows runs the handler on a thread of its own.
void CleanUpOnSignals() {
  std::signal(SIGINT, [](int number) {
    StagedFile::AbandonAll();
    std::raise(number);
  });
}

#else

// A handler may not touch files or locks, so one thread takes the signals instead.
void CleanUpOnSignals() {
  std::signal(SIGXFSZ, SIG_IGN);
  // This one goes to the thread that wrote.
  std::signal(SIGPIPE, [](int /*number*/) { kill(getpid(), SIGTERM); });
  sigset_t stops;
  sigemptyset(&stops);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&stops, number);
  }
  pthread_sigmask(SIG_BLOCK, &stops, nullptr);
  std::thread([stops] {
    int number = 0;
    if (sigwait(&stops, &number) != 0) return;
    StagedFile::AbandonAll();
    std::signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &stops, nullptr);
    std::raise(number);
    // The first process of a container outlives that.
    constexpr int kKilledBySignal = 128;
    std::_Exit(kKilledBySignal + number);
  }).detach();
}

#endif

}  // namespace voxcl::cli
