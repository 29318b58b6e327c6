#include "nvbench_like/core/loaded_files.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <sstream>
#include <unordered_set>

#include "nvbench_like/core/file_hash.hpp"
#include "nvbench_like/core/fingerprint.hpp"
#include "nvbench_like/core/job.hpp"

namespace nvbench::internal {
namespace {

constexpr const char* own_image = "/proc/self/exe";

/// The C and C++ runtimes and NVIDIA's libraries, wherever they were installed. Some are hundreds
/// of megabytes, and no user builds them, so their name and size identify them.
bool is_vendor_library(std::string_view name) {
  constexpr std::string_view stems =
      " libc libm libdl librt libutil libpthread libstdc++ libc++ libc++abi libgcc_s libgomp libomp"
      " libatomic libasan libtsan liblsan libubsan libcuda libcudart libcupti libcublas libcublasLt"
      " libcufft libcufftw libcurand libcusolver libcusolverMg libcusparse libcusparseLt libcufile"
      " libnvrtc libnvrtc-builtins libnvJitLink libnvToolsExt libnvjpeg libnvfatbin libnvvm ";
  constexpr std::array<std::string_view, 5> families{"ld-linux", "libnvidia-", "libcudnn", "libnpp",
                                                     "libnvperf_"};
  const std::size_t end = name.find(".so");
  return end != std::string_view::npos &&
         (stems.find(' ' + std::string{name.substr(0, end)} + ' ') != std::string_view::npos ||
          std::any_of(families.begin(), families.end(),
                      [name](std::string_view start) { return name.rfind(start, 0) == 0; }));
}

/// /usr/lib/python3 and its like hold packages, which may be the code under test.
bool is_in_system_folder(std::string_view path) {
  path.remove_prefix(path.rfind("/usr/", 0) == 0 ? 4 : 0);
  return (path.rfind("/lib/", 0) == 0 || path.rfind("/lib64/", 0) == 0) &&
         path.find("-packages/") == std::string_view::npos;
}

/// Like the standard library's other modules, these are no code under test. Which of them load
/// varies: compiling a source may need one that its cached bytecode does not.
bool is_standard_python_extension(std::string_view path) {
  return path.find("/lib-dynload/") != std::string_view::npos;
}

/// Where the dynamic loader and Python look for a file that is asked for by its name alone.
std::vector<std::string> search_folders() {
  std::vector<std::string> folders;
  void* const program = dlopen(nullptr, RTLD_LAZY);
  if (Dl_serinfo size{}; dlinfo(program, RTLD_DI_SERINFOSIZE, &size) == 0) {
    std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
    if (dlinfo(program, RTLD_DI_SERINFO, room.data()) == 0) {
      const Dl_serpath* const entries = room.front().dls_serpath;
      std::transform(entries, entries + size.dls_cnt, std::back_inserter(folders),
                     [](const Dl_serpath& each) { return each.dls_name; });
    }
  }
  dlclose(program);
  const char* const modules = std::getenv("PYTHONPATH");
  std::istringstream list{modules != nullptr ? modules : ""};
  for (std::string folder; std::getline(list, folder, ':');) {
    folders.push_back(folder);
  }
  return folders;
}

bool is_in_search_folder(const std::filesystem::path& file) {
  static const std::vector<std::string> folders = search_folders();
  return std::any_of(folders.begin(), folders.end(), [&](const std::string& folder) {
    std::error_code absent;
    return std::filesystem::equivalent(folder, file.parent_path(), absent);
  });
}

double seconds_of(const timespec& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

/// When this process began, in seconds since 1970. It errs on the late side by a few clock ticks.
double process_start() noexcept {
  constexpr int fields_before_start = 19;  // Counted from the end of the name; see proc(5).
  constexpr double margin = 0.03;
  std::string line;
  std::getline(std::ifstream{"/proc/self/stat"}, line);
  std::size_t at = line.rfind(") ");
  for (int field = 0; field <= fields_before_start && at != std::string::npos; ++field) {
    at = line.find(' ', at + 1);
  }
  if (at == std::string::npos) {
    return HUGE_VAL;
  }
  const double ticks = std::strtod(line.c_str() + at, nullptr);
  const auto seconds_on = [](clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return seconds_of(now);
  };
  return seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_BOOTTIME) +
         ticks / static_cast<double>(sysconf(_SC_CLK_TCK)) + margin;
}

/// Read when the library is loaded, so that a worker that is forked later has the same.
const double started_at = process_start();

struct file_register {
  std::recursive_mutex mutex;
  std::vector<loaded_file> files;
  std::unordered_set<std::string> seen;
  /// How many objects the dynamic loader had loaded in all, when its list was last read.
  unsigned long long loads = 0;
  std::function<void(const loaded_file&)> late_listener;

  /// `source` is where the content is read. What is no file, such as the vDSO, is left out.
  void add(std::string path, const std::string& source, const char* role) {
    struct stat status {};
    if (!seen.insert(path).second || stat(source.c_str(), &status) != 0) {
      return;
    }
    loaded_file file{std::move(path), static_cast<std::uint64_t>(status.st_size), "", role, false};
    // Code that a process compiles for itself has another name or content in the next process.
    const bool is_new = source != own_image && seconds_of(status.st_ctim) > started_at;
    if (is_new) {
      file.role = "late";
    }
    const bool is_vendors = is_vendor_library(file.name());
    file.system = is_vendors || (source != own_image && is_in_system_folder(file.path));
    file.searched = file.is_late() && !is_new && !file.system && is_in_search_folder(file.path);
    file.hash = is_vendors ? "" : file_hash(source);
    files.push_back(file);
    if (late_listener) {
      late_listener(file);
    }
  }

  void add(const std::string& path) {
    std::error_code no_folder;
    add(path.front() == '/' ? path : std::filesystem::absolute(path, no_folder).string(), path,
        late_listener ? "late" : "linked");
  }

  /// Through /proc, which still gives the running image after a build has replaced the file.
  void add_executable() {
    constexpr std::string_view mark = " (deleted)";
    std::error_code no_proc;
    std::string path = std::filesystem::read_symlink(own_image, no_proc);
    if (path.size() > mark.size() && path.substr(path.size() - mark.size()) == mark) {
      path.resize(path.size() - mark.size());
    }
    add(std::move(path), own_image, "executable");
  }
};

/// Never destroyed, because a static object's destructor may still write a report.
file_register& the_register() {
  static auto* const instance = [] {
    auto* made = new file_register;
    made->add_executable();
    return made;
  }();
  return *instance;
}

struct library_listing {
  unsigned long long known_loads;
  unsigned long long loads = 0;
  std::vector<std::string> paths{};
};

int list_library(dl_phdr_info* image, std::size_t /*size*/, void* into) {
  auto& listing = *static_cast<library_listing*>(into);
  listing.loads = image->dlpi_adds;
  if (listing.loads == listing.known_loads) {
    return 1;
  }
  if (std::string_view{image->dlpi_name}.find('/') != std::string_view::npos) {
    listing.paths.emplace_back(image->dlpi_name);
  }
  return 0;
}

}  // namespace

void note_loaded_libraries() {
  file_register& known = the_register();
  const std::lock_guard lock{known.mutex};
  library_listing listing{known.loads};
  dl_iterate_phdr(list_library, &listing);
  known.loads = listing.loads;
  for (const std::string& path : listing.paths) {
    if (!is_standard_python_extension(path)) {
      known.add(path);
    }
  }
}

void note_loaded_file(const std::string& path) {
  file_register& known = the_register();
  const std::lock_guard lock{known.mutex};
  if (!path.empty()) {
    known.add(path);
  }
}

std::vector<loaded_file> loaded_files() {
  const std::lock_guard lock{the_register().mutex};
  note_loaded_libraries();
  return the_register().files;
}

late_file_watch::late_file_watch(std::function<void(const loaded_file&)> listener) {
  const std::lock_guard lock{the_register().mutex};
  the_register().late_listener = std::move(listener);
}

late_file_watch::~late_file_watch() {
  const std::lock_guard lock{the_register().mutex};
  the_register().late_listener = nullptr;
}

bool add_file(std::vector<loaded_file>& files, const loaded_file& file) {
  const bool is_new = std::none_of(files.begin(), files.end(), [&](const loaded_file& each) {
    return each.has_content_of(file) && each.path == file.path;
  });
  if (is_new) {
    files.push_back(file);
  }
  return is_new;
}

std::string build_fingerprint(const std::vector<loaded_file>& files) {
  uint64_t sum = 0;  // So that the order of loading does not matter.
  for (const loaded_file& file : files) {
    sum += file.system || file.is_late() ? 0 : fingerprint{}.add(file.hash).value();
  }
  return hex_text(sum);
}

}  // namespace nvbench::internal
