#include "fake_cuda/runtime/kernel_catalog.hpp"

#include <cctype>
#include <cstdlib>

#include "fake_cuda/runtime/failure.hpp"

namespace fake_cuda::internal {
namespace {

/// A kernel is never a member, so its symbol is "_Z" and one name, or "_ZN" and a row of names that
/// ends in its own. Each name follows its length, and an "L" marks a static function. This is
/// simpler than taking the template arguments and parameters off a demangled name.
std::string unqualified_name(const std::string& mangled) {
  if (mangled.rfind("_Z", 0) != 0) {
    return mangled;
  }
  const bool is_nested = mangled[2] == 'N';
  const char* rest = mangled.c_str() + (is_nested ? 3 : 2);
  std::string name = mangled;
  do {
    rest += *rest == 'L' ? 1 : 0;
    if (std::isdigit(static_cast<unsigned char>(*rest)) == 0) {
      break;
    }
    char* letters = nullptr;
    const auto length = std::strtoul(rest, &letters, 10);
    name = mangled.substr(letters - mangled.c_str(), length);
    rest = letters + name.size();
  } while (is_nested);
  return name;
}

kernel_role role_of(const std::string& name) {
  for (const auto& [known, role] : {std::pair{"sleep_kernel", kernel_role::sleep_kernel},
                                    std::pair{"hold_stream", kernel_role::hold_stream},
                                    std::pair{"read_clocks", kernel_role::read_clocks},
                                    std::pair{"evict_l2", kernel_role::evict_l2}}) {
    if (name == known) {
      return role;
    }
  }
  return kernel_role::plain;
}

}  // namespace

void kernel_catalog::add(const void* host_stub, const std::string& mangled_name, int architecture) {
  const auto name = unqualified_name(mangled_name);
  m_functions.push_back({mangled_name, name, role_of(name), &behaviour(name), architecture});
  m_by_stub[host_stub] = &m_functions.back();
}

const kernel_function& kernel_catalog::function(const void* host_stub) const {
  const auto found = m_by_stub.find(host_stub);
  require(found != m_by_stub.end(), cudaErrorInvalidDeviceFunction);
  return *found->second;
}

void kernel_catalog::reset() {
  for (auto& entry : m_behaviours) {
    entry.second = {};
  }
}

}  // namespace fake_cuda::internal
