// The memory of a `Vector` or a `Table`. Most element types are plain bytes, and share one class,
// so that its code is compiled only once.
#pragma once

#include "bufinfer/support/inlining.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>

namespace bufinfer::detail {

/// Whether a `T` is just bytes: `memcpy` copies it, nothing destroys it, and any allocation suits
/// it. Every compiler has this built-in, and the standard trait around it is slow to compile.
template <class T>
inline constexpr bool kIsPlain =
    __is_trivially_copyable(T) && alignof(T) <= __STDCPP_DEFAULT_NEW_ALIGNMENT__;

template <class T> void relocate(void *from, void *to, std::uint32_t count) {
  for (std::uint32_t i = 0; i < count; ++i) {
    new (static_cast<void *>(static_cast<T *>(to) + i))
        T(static_cast<T &&>(static_cast<T *>(from)[i]));
    static_cast<T *>(from)[i].~T();
  }
}

/// What it takes to move elements to new memory.
struct ItemType {
  std::size_t bytes;
  std::size_t alignment;
  /// Moves `count` elements and destroys the old ones. It is null for plain ones.
  void (*relocate)(void *from, void *to, std::uint32_t count);
};

// NOLINTBEGIN(*-sizeof-expression): an element may be a pointer.
template <class T, bool = kIsPlain<T>>
inline constexpr ItemType kItemType{sizeof(T), alignof(T), relocate<T>};
template <class T> inline constexpr ItemType kItemType<T, true>{sizeof(T), alignof(T), nullptr};
// NOLINTEND(*-sizeof-expression)

/// Fills `bytes` at `to`, a positive multiple of `itemBytes`, with copies of a plain `item`.
inline void fillWithCopies(void *to, std::size_t bytes, const void *item, std::size_t itemBytes) {
  std::memcpy(to, item, itemBytes);
  // The run that it copies doubles, but stays small enough for the nearest cache.
  for (std::size_t done = itemBytes, run = itemBytes; done < bytes; run = run < 1024 ? done : run) {
    std::memcpy(static_cast<char *>(to) + done, to, run < bytes - done ? run : bytes - done);
    done += run;
  }
}

/// Owns plain elements. It does not know their type, so it is told with each call that needs it.
class PlainElements {
public:
  PlainElements(const PlainElements &) = delete;
  PlainElements &operator=(const PlainElements &) = delete;

  std::uint32_t size() const { return used; }
  std::uint32_t capacity() const { return room; }
  bool empty() const { return used == 0; }

  /// Shrinks it to `size`.
  void dropTo(std::size_t size) { used = static_cast<std::uint32_t>(size); }
  void pop_back() { --used; }
  void clear() { used = 0; }

protected:
  PlainElements() = default;
  PlainElements(PlainElements &&other) noexcept { swapWith(other); }
  PlainElements &operator=(PlainElements &&other) noexcept {
    PlainElements old(static_cast<PlainElements &&>(other));
    swapWith(old);
    return *this;
  }
  ~PlainElements() { ::operator delete(memory); }

  void swapWith(PlainElements &other) noexcept {
    void *const otherMemory = other.memory;
    const std::uint32_t otherUsed = other.used;
    const std::uint32_t otherRoom = other.room;
    other.memory = memory;
    other.used = used;
    other.room = room;
    memory = otherMemory;
    used = otherUsed;
    room = otherRoom;
  }

  BUFINFER_APART void grow(std::size_t least, const ItemType &type) {
    const std::size_t doubled = room < (1U << 30U) ? (2 * std::size_t{room}) + 8 : UINT32_MAX;
    const std::size_t wanted = least > doubled ? least : doubled;
    // More than 2^32 elements ask for more bytes than there are, and fail as any allocation does.
    const bool fits = wanted <= UINT32_MAX && wanted <= PTRDIFF_MAX / type.bytes;
    const std::size_t bytes = fits ? wanted * type.bytes : PTRDIFF_MAX;
    void *const moved = isOverAligned(type)
                            ? ::operator new(bytes, std::align_val_t{type.alignment})
                            : ::operator new(bytes);
    if (type.relocate)
      type.relocate(memory, moved, used);
    else if (used != 0)
      std::memcpy(moved, memory, used * type.bytes);
    release(type);
    memory = moved;
    room = static_cast<std::uint32_t>(wanted);
  }

  void makeRoom(std::size_t size, const ItemType &type) {
    if (size > room) [[unlikely]]
      grow(size, type);
  }

  /// Counts one more element, which the caller must put at the address that it returns.
  void *extend(const ItemType &type) {
    if (used == room) [[unlikely]]
      grow(std::size_t{used} + 1, type);
    return static_cast<char *>(memory) + (used++ * type.bytes);
  }

  void appendCopies(const void *items, std::size_t count, const ItemType &type) {
    makeRoom(used + count, type);
    if (count != 0)
      std::memcpy(static_cast<char *>(memory) + (used * type.bytes), items, count * type.bytes);
    used += static_cast<std::uint32_t>(count);
  }

  void resizeWith(std::size_t size, const void *item, const ItemType &type) {
    makeRoom(size, type);
    if (size > used)
      fillWithCopies(static_cast<char *>(memory) + (used * type.bytes), (size - used) * type.bytes,
                     item, type.bytes);
    used = static_cast<std::uint32_t>(size);
  }

  /// Frees the memory, which must hold no element that needs destroying.
  void release(const ItemType &type) {
    if (isOverAligned(type))
      ::operator delete(memory, std::align_val_t{type.alignment});
    else
      ::operator delete(memory);
    memory = nullptr;
  }

  void *memory = nullptr;
  std::uint32_t used = 0;
  std::uint32_t room = 0;

private:
  static bool isOverAligned(const ItemType &type) {
    return type.alignment > __STDCPP_DEFAULT_NEW_ALIGNMENT__;
  }
};

/// The same for elements that are not plain. It hides each function that copies or drops some.
// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
template <class T> class Objects : public PlainElements {
public:
  void dropTo(std::size_t size) {
    while (used > size)
      static_cast<T *>(memory)[--used].~T();
  }
  void pop_back() { dropTo(used - 1); }
  void clear() { dropTo(0); }

protected:
  BUFINFER_THIN Objects() = default;
  BUFINFER_THIN Objects(Objects &&) noexcept = default;
  Objects &operator=(Objects &&other) noexcept {
    Objects old(static_cast<Objects &&>(other));
    swapWith(old);
    return *this;
  }
  ~Objects() {
    dropTo(0);
    release(kItemType<T>);
  }

  // Each copy counts at once, in case the next one throws.

  void appendCopies(const T *items, std::size_t count, const ItemType &type) {
    makeRoom(used + count, type);
    for (std::size_t i = 0; i < count; ++i, ++used)
      new (static_cast<void *>(static_cast<T *>(memory) + used)) T(items[i]);
  }

  void resizeWith(std::size_t size, const T *item, const ItemType &type) {
    makeRoom(size, type);
    for (; used < size; ++used)
      new (static_cast<void *>(static_cast<T *>(memory) + used)) T(*item);
    dropTo(size);
  }
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

template <class T> using ElementsOf = std::conditional_t<kIsPlain<T>, PlainElements, Objects<T>>;

} // namespace bufinfer::detail
