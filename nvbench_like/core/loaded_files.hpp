#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

/// The files of code that this process has loaded: the heart of the record of what was measured.
/// Each is described once, when it is first noted, so a later build does not change its entry.
namespace nvbench::internal {

/// Members are named as in `meta.nvbench_like.files`; see docs/result-format.md.
struct loaded_file {
  std::string path;  ///< Absolute, as it was opened: links are not resolved.
  std::uint64_t size = 0;
  std::string hash;  ///< Empty for the C runtime and NVIDIA's libraries.
  /// "executable", "linked", or "late" if it was loaded while states ran or written since the
  /// start.
  std::string role;
  bool system = false;
  bool searched = false;  ///< A late file of the user's that lies where a search by name leads.

  [[nodiscard]] std::string name() const { return path.substr(path.rfind('/') + 1); }
  [[nodiscard]] bool is_late() const { return role == "late"; }
  [[nodiscard]] bool has_content_of(const loaded_file& other) const {
    return size == other.size && hash == other.hash;
  }
};

/// Notes the shared objects that are loaded now. It costs nanoseconds if none is new, so call it
/// wherever a benchmark may have opened one that it will close again.
void note_loaded_libraries();

/// Notes a file that the dynamic loader knows nothing of, such as a Python module.
void note_loaded_file(const std::string& path);

/// All that were noted or are loaded now, with the executable first.
std::vector<loaded_file> loaded_files();

/// While it lives, each newly noted file is late, and is handed to `listener`.
class late_file_watch {
public:
  explicit late_file_watch(std::function<void(const loaded_file&)> listener);
  ~late_file_watch();
  late_file_watch(const late_file_watch&) = delete;
  late_file_watch& operator=(const late_file_watch&) = delete;
};

/// Appends `file` unless the list has it already. Returns whether it was new.
bool add_file(std::vector<loaded_file>& files, const loaded_file& file);

/// 16 hex digits that stand for the content of the user's files that are not late.
std::string build_fingerprint(const std::vector<loaded_file>& files);

}  // namespace nvbench::internal
