#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace nvbench::internal {

/// The command line, a registration or a call is wrong. The message names the cause and the fix.
struct usage_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An optional facility cannot be used here. The message gives the remedy; timing goes on.
struct unavailable_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The tail of a message about an unknown name: "; did you mean 'A'?" when some of `known` are
/// close to `typed`, else a short list of them, or nothing when there are none.
std::string suggest(std::string_view typed, const std::vector<std::string>& known);

/// Describes the exception being handled, whatever its type. Call it only inside a `catch`.
std::string describe_current_exception();

/// Returns `action()`. A usage_error from it is thrown again as "context: message".
template <typename Action>
decltype(auto) in_context(const std::string& context, const Action& action) {
  try {
    return action();
  } catch (const usage_error& error) {
    throw usage_error{context + ": " + error.what()};
  }
}

}  // namespace nvbench::internal
