// The tool's input and output files.
#pragma once

#include <bufinfer/support/limits.hpp>
#include <bufinfer/support/result.hpp>
#include <bufinfer/support/source.hpp>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace tool {

inline bufinfer::Diagnostic fileError(const std::string &path, const char *action, int code) {
  return {{path}, std::string("cannot ") + action + ": " + std::generic_category().message(code)};
}

/// `-` is standard input.
inline bufinfer::Result<std::string> readFile(const std::string &path) {
  std::FILE *file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (!file)
    return fileError(path, "read", errno);
  std::error_code unsized;
  const std::uintmax_t size = std::filesystem::file_size(path, unsized);
  std::string text;
  bool tooLarge = !unsized && size >= bufinfer::limits::kSourceBytes;
  for (std::size_t room = unsized ? 1U << 16U : size + 1;
       !tooLarge && !std::feof(file) && !std::ferror(file); room = 1U << 16U) {
    const std::size_t held = text.size();
    text.resize(held + room);
    text.resize(held + std::fread(text.data() + held, 1, room, file));
    tooLarge = text.size() >= bufinfer::limits::kSourceBytes;
  }
  const int code = std::ferror(file) ? errno : 0;
  std::fclose(file);
  if (tooLarge)
    return bufinfer::Diagnostic{{path}, "the file is larger than the limit of 2 GiB"};
  if (code != 0)
    return fileError(path, "read", code);
  return text;
}

/// A large file that is mapped rather than read, so that it costs no copy, and no memory while
/// nothing looks at it.
class MappedFile {
public:
  /// It has no `source()` if the file is small, or if anything is in the way of mapping it.
  explicit MappedFile([[maybe_unused]] const std::string &path) {
#ifdef __linux__
    constexpr std::uintmax_t kWorthMapping = 1U << 22U;
    std::error_code unsized;
    const std::uintmax_t size = std::filesystem::file_size(path, unsized);
    // The zeros that fill its last page end the text.
    if (path == "-" || unsized || size < kWorthMapping || size >= bufinfer::limits::kSourceBytes ||
        size % static_cast<std::uintmax_t>(sysconf(_SC_PAGESIZE)) == 0)
      return;
    std::FILE *file = std::fopen(path.c_str(), "rb");
    if (!file)
      return;
    void *pages = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fileno(file), 0);
    std::fclose(file);
    if (pages == MAP_FAILED)
      return;
    memory.reset(pages, [size](void *all) { munmap(all, size); });
    mapped = std::make_shared<const bufinfer::Source>(
        path, std::string_view(static_cast<const char *>(pages), size), memory);
#endif
  }

  const std::shared_ptr<const bufinfer::Source> &source() const { return mapped; }

  /// Gives its pages back to the system. Those that are read again return by themselves.
  void setAside() const {
#ifdef __linux__
    if (mapped)
      madvise(memory.get(), mapped->text().size(), MADV_DONTNEED);
#endif
  }

private:
  std::shared_ptr<void> memory;
  std::shared_ptr<const bufinfer::Source> mapped;
};

/// Standard output or a file. A regular file is written under another name and renamed by
/// `commit`, so a failure leaves it as it was.
class Output {
public:
  explicit Output(const std::string &path) : name(path.empty() || path == "-" ? "<stdout>" : path) {
    namespace fs = std::filesystem;
    if (path != name)
      return;
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (fs::exists(status) && !fs::is_regular_file(status)) {
      file = std::fopen(path.c_str(), "wb");
    } else {
      target = fs::exists(status) ? fs::canonical(path, ignored) : fs::path(path);
      unsigned attempt = 0;
      do {
        temporary = target.parent_path() / (".bufinfer-" + std::to_string(attempt++) + ".tmp");
        file = std::fopen(temporary.string().c_str(), "wbx");
      } while (!file && errno == EEXIST);
    }
    code = file ? 0 : errno;
    if (file && fs::is_regular_file(status))
      fs::permissions(temporary, status.permissions(), ignored);
  }
  Output(const Output &) = delete;
  Output &operator=(const Output &) = delete;

  ~Output() {
    if (!file)
      return;
    std::fclose(file);
    discard();
  }

  void write(std::string_view text) {
    if (code == 0 && std::fwrite(text.data(), 1, text.size(), file) != text.size())
      code = errno;
  }

  bufinfer::Status commit() {
    if (file && std::fclose(std::exchange(file, nullptr)) != 0 && code == 0)
      code = errno;
    std::error_code renamed(code, std::generic_category());
    if (code == 0 && !temporary.empty())
      std::filesystem::rename(temporary, target, renamed);
    if (!renamed)
      return bufinfer::Success{};
    discard();
    return fileError(name, "write", renamed.value());
  }

private:
  void discard() {
    std::error_code ignored;
    std::filesystem::remove(temporary, ignored);
  }

  std::string name;
  std::FILE *file = stdout;
  std::filesystem::path target;
  std::filesystem::path temporary;
  int code = 0; ///< Of the first failure.
};

} // namespace tool
