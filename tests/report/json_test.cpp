#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "nvbench_like/core/limits.hpp"
#include "tests/report/sample_run.hpp"

namespace nvbench::internal {
namespace {

using json = nlohmann::json;

class random_values {
public:
  explicit random_values(unsigned seed) : m_engine{seed} {}

  std::size_t below(std::size_t limit) { return m_engine() % limit; }

  std::string text() {
    static const std::vector<std::string> pieces{
        "a", "\"", "\\", "\n", std::string(1, '\0'), "\x1f", "/", "é", "語", "🚀", "\x7f", " "};
    std::string result;
    for (std::size_t i = below(8); i > 0; --i) {
      result += pieces[below(pieces.size())];
    }
    // Now and then longer than the writer's buffer.
    return below(2000) == 0 ? result + std::string(70'000, 'x') : result;
  }

  /// Any bit pattern but NaN, which equals nothing.
  template <typename Float>
  Float real() {
    const uint64_t bits = m_engine();
    Float value;
    std::memcpy(&value, &bits, sizeof value);
    return std::isnan(value) ? Float{0} : value;
  }

  named_values::value_type value() {
    switch (below(3)) {
      case 0:
        return static_cast<int64_t>(m_engine());
      case 1:
        return real<double>();
      default:
        return text();
    }
  }

  state_result outcome() {
    state_result made;
    made.status = static_cast<state_status>(below(6));
    made.reason = text();
    made.settings.skip_time = real<double>();
    for (std::size_t i = below(5); i > 0; --i) {
      auto& item = made.summaries.emplace_back(text());
      item.set_string("name", text());
      item.set_value("value", value());
      item.set_value(text(), value());
      made.warnings.push_back({text(), text(), text()});
      made.samples.push_back(real<float>());
    }
    return made;
  }

private:
  std::mt19937_64 m_engine;
};

named_values::value_type value_of(const json& item) {
  std::string text = item.at("value");
  if (item.at("type") == "int64") {
    return int64_t{std::stoll(text)};
  }
  if (item.at("type") == "float64") {
    return std::strtod(text.c_str(), nullptr);
  }
  return text;
}

void expect_same(const json& state, const state_result& outcome) {
  EXPECT_EQ(state.at("status").get<std::string>(), status_name(outcome.status));
  EXPECT_EQ(state.at("is_skipped").get<bool>(), outcome.status != state_status::ok);
  EXPECT_EQ(state.value("skip_reason", outcome.reason), outcome.reason);
  EXPECT_EQ(state.at("skip_time").get<double>(), outcome.settings.skip_time);
  EXPECT_EQ(state.at("samples").get<std::vector<float>>(), outcome.samples);
  ASSERT_EQ(state.at("summaries").size(), outcome.summaries.size());
  for (std::size_t i = 0; i < outcome.summaries.size(); ++i) {
    const json& read = state.at("summaries").at(i);
    const summary& written = outcome.summaries[i];
    EXPECT_EQ(read.at("tag").get<std::string>(), written.get_tag());
    EXPECT_EQ(read.at("name").get<std::string>(), written.get_string("name"));
    EXPECT_EQ(read.at("data").size(), 2U);
    for (const json& item : read.at("data")) {
      EXPECT_TRUE(value_of(item) == written.get_value(item.at("name").get<std::string>()));
    }
    EXPECT_EQ(state["warnings"].at(i).at("message").get<std::string>(),
              outcome.warnings[i].message);
  }
}

TEST(json, random_runs_read_back_exactly) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    random_values random{seed};
    sample_run run;
    run.info.labels = {{random.text(), random.text()}};
    const double axis_value = random.real<double>();
    const std::string name = random.text();
    run.add_benchmark(name, {axis_base{"F", std::vector<float64_t>{axis_value}}});
    for (int i = 0; i < 5; ++i) {
      run.add_state(0, random.outcome());
    }
    const json root = json::parse(run.json());
    const auto& [label, label_value] = run.info.labels.front();
    EXPECT_EQ(root["meta"]["nvbench_like"]["labels"].at(label).get<std::string>(), label_value);
    const json& benchmark = root.at("benchmarks").at(0);
    EXPECT_EQ(benchmark.at("name").get<std::string>(), name);
    EXPECT_EQ(benchmark["axes"][0]["values"][0]["value"].get<double>(), axis_value);
    for (std::size_t i = 0; i < run.results.size(); ++i) {
      const json& state = benchmark.at("states").at(i);
      EXPECT_EQ(std::get<double>(value_of(state["axis_values"][0])), axis_value);
      expect_same(state, run.results[i]);
    }
  }
}

/// Each path in the document, with the type found there. Lists add nothing to a path.
void collect_shape(const json& node, const std::string& path, std::set<std::string>& shape) {
  shape.insert(path + ": " + (node.is_number_float() ? "float" : node.type_name()));
  if (node.is_structured()) {
    for (const auto& child : node.items()) {
      collect_shape(child.value(), node.is_array() ? path : path + "/" + child.key(), shape);
    }
  }
}

TEST(json, has_every_key_of_a_real_file_with_its_type) {
  std::ifstream file{PROJECT_ROOT "/../shared/results/copy/copy1d_run1.json"};
  if (!file) {
    GTEST_SKIP() << "no real results in ../shared/results";
  }
  std::set<std::string> real;
  std::set<std::string> ours;
  collect_shape(json::parse(file), "", real);
  collect_shape(json::parse(full_run().json()), "", ours);
  ASSERT_GT(real.size(), 70U);
  for (const auto& entry : real) {
    EXPECT_EQ(ours.count(entry), 1U) << entry;
  }
}

TEST(json, sidecars_get_every_sample_and_the_state_a_few) {
  sample_run run;
  run.add_benchmark("b");
  run.add_state(0, timed(1e-3)).samples.assign(2000, 0.5F);
  std::vector<std::size_t> sizes;
  const json root = json::parse(run.json([&](auto, const std::vector<float>& values) {
    sizes.push_back(values.size());
    return "name";
  }));
  EXPECT_THAT(sizes, testing::ElementsAre(2000, 2));
  EXPECT_EQ(root["benchmarks"][0]["states"][0]["samples"].size(), limits::plotted_samples);
  EXPECT_THAT(run.json(), testing::Not(testing::HasSubstr("nv/json/")));
}

TEST(json, a_host_state_claims_no_gpu_timer_cache_mode_or_graph) {
  sample_run run;
  run.add_benchmark("host", {}, {});
  run.add_state(0, {}, no_device).settings.graph = true;
  const json state = json::parse(run.json())["benchmarks"][0]["states"][0];
  EXPECT_EQ(json::array({state["timer"], state["cache"], state["graph"]}).dump(),
            R"(["","",false])");
}

TEST(json, infinity_is_null_as_a_number_and_text_as_a_value) {
  sample_run run;
  run.add_benchmark("b", {axis_base{"F", std::vector<float64_t>{HUGE_VAL}}});
  run.add_state(0, {}).settings.timeout = HUGE_VAL;
  const json state = json::parse(run.json())["benchmarks"][0]["states"][0];
  EXPECT_TRUE(state.at("timeout").is_null());
  EXPECT_EQ(state["axis_values"][0]["value"].get<std::string>(), "inf");
}

}  // namespace
}  // namespace nvbench::internal
