#include "nvbench_like/app/option_parser.hpp"

#include "nvbench_like/app/session.hpp"

namespace nvbench {

option_parser::option_parser() : m_session{std::make_shared<internal::session>()} {}

option_parser::~option_parser() = default;

void option_parser::parse(std::vector<std::string> args) { m_session->start(std::move(args)); }

void option_parser::parse(int argc, const char* const* argv) {
  parse(std::vector<std::string>(argv, argv + argc));
}

const std::vector<std::string>& option_parser::get_args() const { return m_session->args; }

std::vector<std::unique_ptr<benchmark_base>>& option_parser::get_benchmarks() {
  return m_session->benchmarks;
}

}  // namespace nvbench
