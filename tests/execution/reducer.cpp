#include "execution/reducer.hpp"

#include <algorithm>
#include <vector>

namespace execution {

namespace {

using Text = std::string;

std::size_t nameEnd(const Text &text, std::size_t at) {
  return text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", at + 1);
}

std::vector<Text> namesIn(const Text &text) {
  std::vector<Text> names;
  for (std::size_t at = 0; (at = text.find('%', at)) != Text::npos; ++at)
    if (Text name = text.substr(at, nameEnd(text, at) - at);
        std::find(names.begin(), names.end(), name) == names.end())
      names.push_back(std::move(name));
  return names;
}

Text renamed(Text text, const Text &from, const Text &to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != Text::npos; ++at)
    if (nameEnd(text, at) == at + from.size())
      text.replace(at, from.size(), to);
  return text;
}

/// Just after the op that starts at `at`, with its regions.
std::size_t opEnd(const Text &text, std::size_t at) {
  for (int depth = 0; at < text.size() && (depth > 0 || text[at] != '\n'); ++at)
    depth += (text[at] == '{' ? 1 : 0) - (text[at] == '}' ? 1 : 0);
  return std::min(at + 1, text.size());
}

/// What the program could become without the op at `at`.
std::vector<Text> candidates(const Text &program, std::size_t at) {
  const Text op = program.substr(at, opEnd(program, at) - at);
  const Text before = program.substr(0, at);
  const Text after = program.substr(at + op.size());
  std::vector<Text> all{before + after};
  const std::size_t equals = op.find(" = ");
  if (op[op.find_first_not_of(' ')] != '%' || equals == Text::npos)
    return all;
  const std::vector<Text> results = namesIn(op.substr(0, equals));
  std::vector<Text> outer = namesIn(op.substr(equals));
  std::erase_if(outer, [&](const Text &name) { return renamed(before, name, "") == before; });
  // Each result is bypassed alone; once none is used, the op can go.
  for (const Text &result : results)
    for (const Text &name : outer)
      if (const Text rest = renamed(after, result, name); rest != after)
        all.push_back(Text(before).append(results.size() == 1 ? "" : op).append(rest));
  return all;
}

} // namespace

std::string reduce(std::string program,
                   const std::function<bool(const std::string &)> &stillFails) {
  for (Text last; last != program;) {
    last = program;
    for (std::size_t at = program.size(); at > 1;) {
      at = program.rfind('\n', at - 2) + 1; // The line before; 0 if that is the first.
      const std::vector<Text> all = candidates(program, at);
      if (const auto found = std::find_if(all.begin(), all.end(), stillFails); found != all.end())
        program = *found;
    }
  }
  return program;
}

} // namespace execution
