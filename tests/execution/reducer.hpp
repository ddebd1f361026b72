// Shrinks a generated program that shows a fault.
#pragma once

#include <functional>
#include <string>

namespace execution {

/// Drops ops and bypasses results for as long as `stillFails` holds. It works on lines of text, and
/// relies on `stillFails` to refuse programs that are not valid.
std::string reduce(std::string program, const std::function<bool(const std::string &)> &stillFails);

} // namespace execution
