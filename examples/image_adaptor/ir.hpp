// The IR of a toy image compiler. It knows nothing of bufinfer: its nodes point at each other,
// have no numbers, and have types of their own.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace imaging {

struct Pixel {
  const char *name;
};
inline constexpr Pixel kGray{"gray8"};
inline constexpr Pixel kRgb{"rgb24"};

struct ImageType {
  std::vector<std::int64_t> sizes;
  const Pixel *pixel = &kGray;
  std::string format{}; ///< How a front end wants the image stored; empty if it does not care.
};

enum class Op : std::uint8_t {
  Import,    ///< An image from outside the program.
  Canvas,    ///< A new image.
  Crop,      ///< A window of its operand.
  Transpose, ///< Its operand, with rows and columns exchanged.
  Flatten,   ///< Its operand, as one row.
  Blur,      ///< Its operand, updated in place.
  Choose,    ///< One of its operands.
  Loop,      ///< Its first operand at first, then what the last iteration left in its second.
};

struct Node {
  Op op;
  std::string name;
  ImageType type;
  std::vector<Node *> operands{};
  std::vector<std::int64_t> corner{}; ///< Where a crop starts.
};

class Program {
public:
  Node *import(std::string name, ImageType type) {
    return add({Op::Import, std::move(name), std::move(type)});
  }
  Node *canvas(std::string name, ImageType type) {
    return add({Op::Canvas, std::move(name), std::move(type)});
  }
  Node *crop(std::string name, Node *image, std::vector<std::int64_t> corner,
             std::vector<std::int64_t> sizes) {
    Node *node = derive(Op::Crop, std::move(name), image, std::move(sizes));
    node->corner = std::move(corner);
    return node;
  }
  Node *transpose(std::string name, Node *image) {
    const std::vector<std::int64_t> &sizes = image->type.sizes;
    return derive(Op::Transpose, std::move(name), image, {sizes[1], sizes[0]});
  }
  Node *flatten(std::string name, Node *image) {
    const std::vector<std::int64_t> &sizes = image->type.sizes;
    return derive(Op::Flatten, std::move(name), image, {sizes[0] * sizes[1]});
  }
  Node *blur(std::string name, Node *image) {
    return add({Op::Blur, std::move(name), image->type, {image}});
  }
  Node *choose(std::string name, Node *first, Node *second) {
    return add({Op::Choose, std::move(name), first->type, {first, second}});
  }
  /// Opens a loop, which `repeat` closes.
  Node *loop(std::string name, Node *init) {
    return add({Op::Loop, std::move(name), init->type, {init, init}});
  }
  static void repeat(Node *loop, Node *next) { loop->operands[1] = next; }

  const std::deque<Node> &nodes() const { return all; }

private:
  Node *add(Node node) { return &all.emplace_back(std::move(node)); }
  Node *derive(Op op, std::string name, Node *image, std::vector<std::int64_t> sizes) {
    ImageType type = image->type;
    type.sizes = std::move(sizes);
    return add({op, std::move(name), std::move(type), {image}});
  }

  std::deque<Node> all;
};

} // namespace imaging
