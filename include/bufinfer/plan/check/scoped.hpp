// A table of the checker whose entries go back to what they were when a region or a call ends.
#pragma once

#include "bufinfer/plan/tables.hpp"

namespace bufinfer::planning::check {

template <class Key, class T> class Scoped {
public:
  explicit Scoped(std::size_t size) : rows(size) {}

  const T &operator[](Key key) const { return rows[key]; }
  /// Gives `key` an entry until the current scope ends.
  void set(Key key, T row) {
    trail.push_back({key, rows[key]});
    rows[key] = row;
  }
  /// Changes an entry for the rest of the scope that set it.
  void update(Key key, T row) { rows[key] = row; }

  std::uint32_t beginScope() const { return trail.size(); }
  void endScope(std::uint32_t begin) {
    for (; trail.size() > begin; trail.pop_back())
      rows[trail.back().key] = trail.back().before;
  }

private:
  struct Change {
    Key key;
    T before;
  };

  Table<Key, T> rows;
  Vector<Change> trail;
};

} // namespace bufinfer::planning::check
