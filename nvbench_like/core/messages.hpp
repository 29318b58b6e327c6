#pragma once

#include <cstdio>
#include <string>

/// Lines on standard error. They never throw, and work before static constructors have run.
namespace nvbench::internal {

inline void print_error(const std::string& text) {
  std::fprintf(stderr, "error: %s\n", text.c_str());
}

inline void print_warning(const std::string& text) {
  std::fprintf(stderr, "warning: %s\n", text.c_str());
}

inline void print_note(const std::string& text) {
  std::fprintf(stderr, "note: %s\n", text.c_str());
}

}  // namespace nvbench::internal
