// Its compile time tells how fast the machine is. Changing it changes the library's budget.
#include <regex>
#include <string>

bool has_match(const std::string& text, const std::string& pattern) {
  return std::regex_search(text, std::regex{pattern});
}
