// Modules of any size, in shapes that stress one thing each.
#pragma once

#include <bufinfer/support/diagnostic.hpp>

#include <array>

namespace benchmark {

/// Collects lines. In a line, `$T` is the tensor type, and `$i`, `$j` and `$k` are the current
/// number, the next one and twice the current one.
class Text {
public:
  void add(std::string_view line, std::size_t i = 0) {
    for (std::size_t at = 0; (at = line.find('$')) != std::string_view::npos;
         line.remove_prefix(at + 2)) {
      const char key = line[at + 1];
      text += line.substr(0, at);
      text += key == 'T' ? "tensor<8x8xf32>"
                         : std::to_string(key == 'k' ? 2 * i : i + (key == 'j' ? 1 : 0));
    }
    text += line;
    text += '\n';
  }

  /// `line` for each number from 0 to `n - 1`.
  void repeat(std::size_t n, std::string_view line) {
    for (std::size_t i = 0; i < n; ++i)
      add(line, i);
  }
  void repeatBackwards(std::size_t n, std::string_view line) {
    while (n-- > 0)
      add(line, n);
  }
  /// The same with commas between the lines.
  void list(std::size_t n, std::string_view line) {
    for (std::size_t i = 0; i < n; ++i)
      add(std::string(i == 0 ? "" : ",") + std::string(line), i);
  }

  /// Starts a function that has a filled tensor `%t0`.
  void begin() {
    add("func.func @run(%p: i1, %n: index, %s: f32) -> $T {\n%zero = arith.constant 0 : index\n"
        "%one = arith.constant 1 : index\n%t0 = tensor.splat %s : $T");
  }
  /// Ends it, returning `%t<last>`.
  void end(std::size_t last) { add("return %t$i : $T\n}", last); }

  std::string text;
};

struct Shape {
  std::string_view name;
  std::string_view description;
  std::size_t largest; ///< The `n` that gives about a million ops, or the deepest nest allowed.
  void (*write)(Text &, std::size_t n);
};

inline void writeFunctions(Text &t, std::size_t n, bool cycle) {
  t.repeat(n, "func.func private @g$i(%a: $T, %s: f32, %n: index) -> $T {\n"
              "%b = tensor.insert %s into %a[%n, %n] : $T\n"
              "%c = call @g$j(%b, %s, %n) : ($T, f32, index) -> $T\nreturn %c : $T\n}");
  t.add("func.func private @g$i(%a: $T, %s: f32, %n: index) -> $T {", n);
  t.add(cycle ? "%p = arith.cmpf oeq, %s, %s : f32\ncf.cond_br %p, ^again, ^done\n^again:\n"
                "%c = call @g0(%a, %s, %n) : ($T, f32, index) -> $T\nreturn %c : $T\n^done:"
              : "");
  t.add("return %a : $T\n}");
  t.begin();
  t.add("%t1 = call @g0(%t0, %s, %n) : ($T, f32, index) -> $T");
  t.end(1);
}

inline constexpr std::array<Shape, 17> kShapes{{
    {"flat", "independent slices of new buffers", 500000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.repeat(n,
                "%e$i = tensor.empty() : tensor<32x32xf32>\n"
                "%w$i = tensor.extract_slice %e$i[4, 8] [8, 8] [1, 1] : tensor<32x32xf32> to $T");
       t.end(0);
     }},
    {"chain", "one buffer updated again and again", 1000000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.repeat(n, "%t$j = tensor.insert %s into %t$i[%n, %one] : $T");
       t.end(n);
     }},
    {"branches", "conditional updates in a row", 250000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.repeat(n, "%t$j = scf.if %p -> $T {\nscf.yield %t$i : $T\n} else {\n"
                   "%x = tensor.insert %s into %t$i[%n, %n] : $T\nscf.yield %x : $T\n}");
       t.end(n);
     }},
    {"loops", "loops in a row", 300000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.repeat(n, "%t$j = scf.for %iv = %zero to %n step %one iter_args(%it = %t$i) -> $T {\n"
                   "%x = tensor.insert %s into %it[%iv, %iv] : $T\nscf.yield %x : $T\n}");
       t.end(n);
     }},
    {"nest", "one buffer carried through nested loops", 1000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.repeat(n, "%out$i = scf.for %iv$i = %zero to %n step %one iter_args(%t$j = %t$i) -> $T {");
       t.add("%out$i = tensor.insert %s into %t$i[%n, %n] : $T", n);
       t.repeatBackwards(n, "scf.yield %out$j : $T\n}");
       t.add("return %out0 : $T\n}");
     }},
    {"blocks", "loops in a row, made of branches", 500000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.add("cf.br ^l0(%t0 : $T)");
       t.repeat(n, "^l$i(%t$j: $T):\n%x$i = tensor.insert %s into %t$j[%n, %n] : $T\n"
                   "cf.cond_br %p, ^l$i(%x$i : $T), ^l$j(%x$i : $T)");
       t.add("^l$i(%t$j: $T):", n);
       t.end(n + 1);
     }},
    {"calls", "a deep call graph", 250000,
     [](Text &t, std::size_t n) { writeFunctions(t, n, false); }},
    {"recursion", "one large cycle of functions", 250000,
     [](Text &t, std::size_t n) { writeFunctions(t, n, true); }},
    {"ring", "one large cycle of blocks, each with an exit", 300000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.add("cf.br ^l0(%t0 : $T)");
       t.repeat(n, "^l$i(%a$i: $T):\n%x$i = tensor.insert %s into %a$i[%n, %n] : $T\n"
                   "cf.cond_br %p, ^l$j(%x$i : $T), ^exit(%x$i : $T)");
       t.add("^l$i(%a$i: $T):\ncf.br ^l0(%a$i : $T)\n^exit(%t1: $T):", n);
       t.end(1);
     }},
    {"ladder", "blocks that each branch back to the one before", 300000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.add("cf.br ^l0(%t0 : $T)\n^l0(%first: $T):\ncf.br ^m0(%first : $T)");
       t.repeat(n, "^m$i(%a$i: $T):\n%x$i = tensor.insert %s into %a$i[%n, %n] : $T\n"
                   "cf.cond_br %p, ^l$i(%x$i : $T), ^l$j(%x$i : $T)\n^l$j(%b$i: $T):\n"
                   "cf.cond_br %p, ^m$i(%b$i : $T), ^m$j(%b$i : $T)");
       t.add("^m$i(%t1: $T):", n);
       t.end(1);
     }},
    {"crossing", "many buffers that stay alive across many blocks", 200000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.repeat(n, "%e$i = tensor.splat %s : $T");
       t.repeat(n, "cf.cond_br %p, ^side$i, ^l$i\n^side$i:\ncf.br ^l$i\n^l$i:");
       t.repeat(n, "%y$i = tensor.extract %e$i[%n, %n] : $T");
       t.end(0);
     }},
    {"slices", "slices of slices, each updated and inserted back", 300000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.add("%d0 = tensor.splat %s[%n] : tensor<?xf32>");
       t.repeat(n, "%w$i = tensor.extract_slice %d$i[1] [%n] [1] : tensor<?xf32> to tensor<?xf32>\n"
                   "%d$j = tensor.insert %s into %w$i[%n] : tensor<?xf32>");
       t.add("%up$i = tensor.insert %s into %d$i[%n] : tensor<?xf32>", n);
       t.repeatBackwards(n, "%up$i = tensor.insert_slice %up$j into %d$i[1] [%n] [1] : "
                            "tensor<?xf32> into tensor<?xf32>");
       t.add("%x = tensor.extract %up0[%n] : tensor<?xf32>");
       t.end(0);
     }},
    {"views", "many live views of one buffer, each updated", 300000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.add("%all = tensor.splat %s[%n] : tensor<?xf32>");
       t.repeat(n, "%w$i = tensor.extract_slice %all[$k] [2] [1] : tensor<?xf32> to tensor<2xf32>");
       t.repeat(n, "%x$i = tensor.insert %s into %w$i[%n] : tensor<2xf32>");
       t.repeat(n, "%y$i = tensor.extract %x$i[%one] : tensor<2xf32>");
       t.end(0);
     }},
    {"overlaps", "many live views that may all overlap, each updated", 250000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.add("%all = tensor.splat %s[%n] : tensor<?xf32>\n%at0 = arith.addi %n, %one : index");
       t.repeat(n,
                "%at$j = arith.addi %at$i, %one : index\n"
                "%w$i = tensor.extract_slice %all[%at$j] [2] [1] : tensor<?xf32> to tensor<2xf32>");
       t.repeat(n, "%x$i = tensor.insert %s into %w$i[%n] : tensor<2xf32>");
       t.repeat(n, "%y$i = tensor.extract %x$i[%one] : tensor<2xf32>");
       t.end(0);
     }},
    {"rotation", "one very wide loop that updates and rotates its buffers", 300000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.repeat(n, "%e$i = tensor.splat %s : $T");
       t.add("%e$i = tensor.extract_slice %t0[0, 0] [8, 8] [1, 1] : $T to $T\n%r:$j = scf.for %iv "
             "= %zero to %n step %one iter_args(",
             n);
       t.list(n + 1, "%a$i = %e$i");
       t.add(") -> (");
       t.list(n + 1, "$T");
       t.add(") {");
       t.repeat(n + 1, "%x$i = tensor.insert %s into %a$i[%iv, %iv] : $T");
       t.add("scf.yield");
       t.list(n, "%x$j");
       t.add(", %x0 :");
       t.list(n + 1, "$T");
       t.add("}\nreturn %r#0 : $T\n}");
     }},
    {"wide", "one call of a declaration with many operands and results", 500000,
     [](Text &t, std::size_t n) {
       const auto signature = [&] {
         t.add("(");
         t.list(n, "$T");
         t.add(") -> (");
         t.list(n, "$T");
         t.add(")");
       };
       t.add("func.func private @outside");
       signature();
       t.begin();
       t.repeat(n, "%e$i = tensor.splat %s : $T");
       t.add("%r:$i = call @outside(", n);
       t.list(n, "%e$i");
       t.add(") :");
       signature();
       t.repeat(n, "%y$i = tensor.extract %r#$i[%n, %n] : $T");
       t.end(0);
     }},
    {"cases", "one switch with many cases that update one buffer", 400000,
     [](Text &t, std::size_t n) {
       t.begin();
       t.add("%t1 = scf.index_switch %n -> $T");
       t.repeat(n, "case $i {\n%x = tensor.insert %s into %t0[%n, %n] : $T\nscf.yield %x : $T\n}");
       t.add("default {\nscf.yield %t0 : $T\n}");
       t.end(1);
     }},
}};

inline std::string textOf(const Shape &shape, std::size_t n) {
  Text text;
  shape.write(text, n);
  return std::move(text.text);
}

} // namespace benchmark
