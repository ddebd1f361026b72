// What callers need to know of a function: the arguments that it reads and writes, and what each
// result may alias.
#pragma once

#include "bufinfer/ir/functions.hpp"

namespace bufinfer::detail {

struct Summary {
  struct Argument {
    bool read = false;
    bool written = false;
    std::uint32_t group = kNone; ///< The results of this group may alias it.
    bool operator==(const Argument &) const = default;
  };

  enum class Alias : std::uint8_t {
    Never,    ///< The function is not known to return.
    Fresh,    ///< It aliases nothing else that the caller sees.
    Same,     ///< It is argument `index`.
    Reshaped, ///< It is that argument in another shape.
    Within,   ///< It is a part of that argument.
    Group,    ///< It may alias the arguments and results of group `index`.
  };

  struct Result {
    Alias alias = Alias::Never;
    std::uint32_t index = 0;
    bool readOnly = false;
    bool memory = false; ///< It may be memory that tensors elsewhere were made from.
    bool operator==(const Result &) const = default;
  };

  /// The least that can be said: nothing is read, written or returned.
  explicit Summary(Function function)
      : arguments(function.arguments().size()), results(function.returned().size()) {}

  bool operator==(const Summary &) const = default;

  /// Every result may alias every argument and every other result.
  void entangle() {
    for (Argument &argument : arguments)
      argument.group = 0;
    for (Result &result : results)
      result = {Alias::Group, 0, result.readOnly, result.memory};
  }

  /// Adds what `next` says. Doing so again and again settles after a few steps.
  void widen(const Summary &next) {
    const auto returns = [](const Summary &summary) {
      return std::any_of(summary.results.begin(), summary.results.end(),
                         [](const Result &r) { return r.alias != Alias::Never; });
    };
    const bool isFirst = !returns(*this);
    bool agree = true;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Argument &added = next.arguments[i];
      agree = agree && arguments[i].group == added.group;
      arguments[i] = {arguments[i].read || added.read, arguments[i].written || added.written,
                      isFirst ? added.group : arguments[i].group};
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Result &added = next.results[i];
      Result &held = results[i];
      if (held.alias == Alias::Never && (isFirst || added.alias != Alias::Group))
        held = added;
      agree = agree && held.alias == added.alias && held.index == added.index;
      held.readOnly = held.readOnly || added.readOnly;
      held.memory = held.memory || added.memory;
    }
    if (!agree && !isFirst)
      entangle();
  }

  std::vector<Argument> arguments;
  std::vector<Result> results;
};

/// What `bufferization.access` says of an argument; empty if it says nothing.
inline std::string_view declaredAccess(Function function, std::size_t index) {
  return function.argumentAttr(index, "bufferization.access").text();
}

inline bool isWritableArgument(Function function, std::size_t index) {
  const Attribute writable = function.argumentAttr(index, "bufferization.writable");
  const std::string_view access = declaredAccess(function, index);
  return (!writable || writable.integer() != 0) && (access.empty() || access.ends_with("write"));
}

/// The summary of a function whose body is unknown.
inline Summary worstSummary(Function function) {
  Summary summary(function);
  summary.entangle();
  for (std::size_t i = 0; i < summary.arguments.size(); ++i) {
    const std::string_view access = declaredAccess(function, i);
    summary.arguments[i].read = access.empty() || access.starts_with("read") || function.body();
    summary.arguments[i].written = isWritableArgument(function, i);
  }
  return summary;
}

} // namespace bufinfer::detail
