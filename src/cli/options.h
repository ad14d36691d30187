#pragma once

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/commands.h"
#include "core/choices.h"

namespace voxcl::cli {

void AddCommands(CLI::App& app);
void AddFdk(CLI::App& app);
void AddRegister(CLI::App& app);
void AddDemons(CLI::App& app);
void AddResampling(CLI::App& app);
void AddField(CLI::App& app);
void AddMeasuring(CLI::App& app);

// The kinds of option that several commands have.

void AddDevice(CLI::App& parser, DeviceArguments& device);
void AddPreview(CLI::App& parser, std::string& preview);

void AddInterpolation(CLI::App& parser, ResampleOptions& options);

/// All but the device and the preview.
void AddPair(CLI::App& parser, PairArguments& command);

/// None of these options goes with `geometry_file`.
void AddScanDescription(CLI::App& parser, ScanDescription& scan, CLI::Option* geometry_file);

inline CLI::Range AtLeast(int least) { return {least, 1 << 30, ""}; }

inline CLI::Validator AboveZero() {
  const auto check = [](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value > 0 && std::isfinite(value) ? "" : "give a number above 0, not " + text;
  };
  return {check, "POSITIVE"};
}

/// Adds a subcommand that runs `Command` once its options are parsed.
template <class Command>
std::pair<CLI::App*, Command*> AddCommand(CLI::App& app, const char* name, const char* summary) {
  const auto command = std::make_shared<Command>();
  CLI::App* parser = app.add_subcommand(name, summary)->callback([command] { command->Run(); });
  return {parser, command.get()};
}

/// One argument of up to `most` comma-separated values. A repeat replaces it.
template <class Value>
CLI::Option* AddList(CLI::App& parser, const char* name, std::vector<Value>& values, int most,
                     const char* help) {
  CLI::Option* option = parser.add_option(name, values, help);
  if (!values.empty()) option->default_str(CLI::detail::join(values));
  return option->delimiter(',')
      ->allow_extra_args(false)
      ->trigger_on_parse()
      ->expected(1, most)
      ->check(CLI::Number.description(""));
}

template <class Value>
void AddChoice(CLI::App& parser, const char* name, Value& value, const Choices<Value>& choices,
               const char* help) {
  parser
      .add_option_function<std::string>(
          name, [&value, choices](const std::string& choice) { value = choices.at(choice); }, help)
      ->check(CLI::IsMember(choices));
}

}  // namespace voxcl::cli
