#pragma once

namespace nvbench::internal {

/// While it lives, what this process and its children print goes to standard error, and so does
/// what was still in the buffer.
class reserved_stdout {
public:
  reserved_stdout();
  ~reserved_stdout();
  reserved_stdout(const reserved_stdout&) = delete;
  reserved_stdout& operator=(const reserved_stdout&) = delete;

private:
  int m_original;
};

}  // namespace nvbench::internal
