// The `bufinfer` tool.
#include "commands.hpp"
#include "expectations.hpp"
#include "heap.hpp"

namespace {

using namespace bufinfer;

using Sources = std::vector<std::shared_ptr<const Source>>;

constexpr std::string_view kSplitMarker = "// -----";

int complain(const Diagnostic &error, int status = 1) {
  const std::string text = error.str();
  std::fwrite(text.data(), 1, text.size(), stderr);
  return status;
}

/// The whole text, or its parts between split markers, which keep their line numbers.
Result<Sources> sourcesOf(const tool::MappedFile &file, const tool::Arguments &arguments) {
  if (file.source() && !arguments.split)
    return Sources{file.source()};
  Result<std::string> read = tool::readFile(arguments.input);
  if (!read)
    return read.sharedError();
  std::string &text = *read;
  const std::string name = arguments.input == "-" ? "<stdin>" : arguments.input;
  if (!arguments.split)
    return Sources{std::make_shared<const Source>(name, std::move(text))};
  Sources parts;
  std::uint32_t line = 1;
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end) {
    // A later part starts with its marker, which is a comment.
    end = text.find(kSplitMarker, parts.empty() ? 0 : start + kSplitMarker.size());
    const std::string part = text.substr(start, end - start);
    parts.push_back(std::make_shared<const Source>(name, part, line));
    line += static_cast<std::uint32_t>(std::count(part.begin(), part.end(), '\n'));
  }
  return parts;
}

int run(const tool::Arguments &arguments, tool::Output &output) {
  const tool::MappedFile file(arguments.input);
  Result<Sources> sources = sourcesOf(file, arguments);
  if (!sources)
    return complain(sources.error());
  tool::Runner runner(arguments, file, output);
  int status = 0;
  bool first = true;
  for (std::shared_ptr<const Source> &part : *sources) {
    const std::shared_ptr<const Source> source = std::move(part);
    if (!std::exchange(first, false) && !arguments.json) // JSON documents just follow each other.
      output.write(std::string(kSplitMarker) + '\n');
    const std::vector<SharedDiagnostic> errors = runner.run(source);
    if (arguments.verifyDiagnostics)
      for (const Diagnostic &fault : tool::Expectations(*source).check(errors))
        status = complain(fault);
    else
      for (const SharedDiagnostic &error : errors)
        status = complain(tool::withFlags(*error));
  }
  if (arguments.timing)
    runner.printTimes(stderr);
  return status;
}

} // namespace

int main(int argc, char **argv) {
  const auto heap = tool::useHugePages();
  const std::vector<const char *> words(argv + 1, argv + argc);
  const Result<tool::Arguments> arguments = tool::ArgumentParser().parse(words);
  if (!arguments)
    return complain(arguments.error(), 2);
  tool::Output output(arguments->output);
  if (arguments->command == tool::Command::Help)
    output.write(tool::kHelp);
  else if (arguments->command == tool::Command::Version)
    output.write(detail::concat({"bufinfer ", kVersion, "\n"}));
  else if (const int status = run(*arguments, output); status != 0)
    return status;
  const Status written = output.commit();
  return written ? 0 : complain(written.error());
}
