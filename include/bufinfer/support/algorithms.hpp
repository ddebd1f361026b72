// The few algorithms that the library calls with many types. Each use of a standard one
// instantiates up to thirty functions, which an unoptimized program takes long to compile.
#pragma once

#include "bufinfer/support/vector.hpp"

namespace bufinfer::detail {

/// As `std::exchange`: stores `next`, and returns what was there.
template <class T> BUFINFER_THIN inline T exchange(T &place, std::type_identity_t<T> next) {
  T old = static_cast<T &&>(place);
  place = static_cast<T &&>(next);
  return old;
}

template <class Range, class Predicate> bool anyOf(const Range &range, const Predicate &holds) {
  for (const auto &item : range) // NOLINT(readability-use-anyofallof)
    if (holds(item))
      return true;
  return false;
}

template <class Range, class Predicate> bool allOf(const Range &range, const Predicate &holds) {
  for (const auto &item : range) // NOLINT(readability-use-anyofallof)
    if (!holds(item))
      return false;
  return true;
}

/// The position of the first item that equals `wanted`, or the size of `items` if none does.
template <class T> std::size_t positionOf(std::type_identity_t<Span<T>> items, const T &wanted) {
  std::size_t position = 0;
  while (position < items.size() && !(items[position] == wanted))
    ++position;
  return position;
}

template <class T> bool contains(std::type_identity_t<Span<T>> items, const T &wanted) {
  return positionOf(items, wanted) != items.size();
}

/// As `std::partition_point`: the first item that does not hold, where all before it do.
template <class T, class Predicate> T *partitionPoint(T *first, T *last, const Predicate &holds) {
  while (first != last) {
    T *const middle = first + ((last - first) / 2);
    if (holds(*middle))
      first = middle + 1;
    else
      last = middle;
  }
  return first;
}

/// `left` is room for the first half, which the merge overwrites.
template <class T, class Less>
void mergeSort(T *first, T *last, const Less &less, Vector<T> &left) {
  if (last - first < 2)
    return;
  T *right = first + ((last - first) / 2);
  mergeSort(first, right, less, left);
  mergeSort(right, last, less, left);
  if (!less(*right, right[-1]))
    return;
  left.clear();
  left.append(Span<T>(first, static_cast<std::size_t>(right - first)));
  for (const T *next = left.begin(), *end = left.end(); next != end;)
    *first++ = right != last && less(*right, *next) ? *right++ : *next++;
}

/// Equal items keep their order. Items that are in order already take linear time.
template <class T, class Less> void stableSort(T *first, T *last, const Less &less) {
  Vector<T> left;
  mergeSort(first, last, less, left);
}
template <class T> void stableSort(T *first, T *last) {
  stableSort(first, last, [](const T &a, const T &b) { return a < b; });
}

} // namespace bufinfer::detail
