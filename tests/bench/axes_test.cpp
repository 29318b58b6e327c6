#include "support/harness.hpp"

namespace harness {
namespace {

struct axes : program_test {
  axes() { usual_flags = "--smoke"; }
  static nvbench::benchmark_base& add_host(const std::string& name = "bench") {
    return add([](state& s) { s.exec([](launch&) {}); }, name).set_is_cpu_only(true);
  }
  std::string refusal() {
    const run_result result = run();
    EXPECT_EQ(result.exit_code, 1);
    finalize();
    return result.err;
  }
};

TEST_F(axes, a_state_reads_each_kind_of_value) {
  nvbench::register_benchmark("all", NVBENCH_TYPE_AXES(nvbench::type_list<float>){},
                              [](state& s, auto) {
                                EXPECT_EQ(s.get_string("Real"), "F32");
                                EXPECT_EQ(s.get_int64("N"), 1024);
                                EXPECT_EQ(s.get_float64("Fill"), 0.5);
                                EXPECT_EQ(s.get_string_or_default("Impl", "none"), "cub");
                                EXPECT_EQ(s.get_string_or_default("Other", "none"), "none");
                                s.skip(std::to_string(s.get_int64("Fil")));
                              })
      .set_type_axes_names({"Real"})
      .add_int64_power_of_two_axis("N", {10})
      .add_float64_axis("Fill", {0.5})
      .add_string_axis("Impl", {"cub"});
  const measured_state result = run_one("-d 0");
  EXPECT_EQ(result.name, "Device=0 Real=F32 N=2^10 Fill=0.5 Impl=cub");
  EXPECT_THAT(result.reason, HasSubstr("did you mean 'Fill'"));
}

TEST_F(axes, zipped_ones_advance_together) {
  add_host().add_int64_axis("M", {1, 2}).add_string_axis("S", {"a", "b"}).zip_axes({"M", "S"});
  EXPECT_THAT(run().names(), ElementsAre("M=1 S=a", "M=2 S=b"));
}

TEST_F(axes, a_constraint_removes_states_from_the_run_and_the_list) {
  add_host()
      .add_int64_axis("M", {1, 2})
      .add_int64_axis("N", {1, 2})
      .add_constraint(
          [](const nvbench::named_values& v) { return v.get_int64("M") <= v.get_int64("N"); });
  EXPECT_THAT(run().names(), ElementsAre("M=1 N=1", "M=1 N=2", "M=2 N=2"));
  EXPECT_THAT(call("--list").out, HasSubstr("3 configurations"));
}

TEST_F(axes, a_value_that_is_off_by_default_runs_when_asked_for) {
  add_host().add_int64_power_of_two_axis("N", {1, 30}).set_off_by_default("N", {"30"});
  EXPECT_THAT(run().names(), ElementsAre("N=2^1"));
  EXPECT_THAT(run("-a N[pow2]=30").names(), ElementsAre("N=2^30"));
}

TEST_F(axes, filter_selects_among_benchmarks_registered_at_run_time) {
  for (const std::string file : {"a.mtx", "b.txt", "c.mtx"}) {
    add([file](state& s) { s.skip(file); }, "read/" + file).set_is_cpu_only(true);
  }
  const run_result result = run("--filter mtx$");
  ASSERT_EQ(result.states.size(), 2U);
  EXPECT_EQ(result.states[1].reason, "c.mtx");
}

TEST_F(axes, the_baseline_gives_the_others_of_its_row_a_speed_up) {
  usual_flags = "-d 0 --no-batch --stopping-criterion sample-count";
  gpu.noise(0.01).kernel("find").takes(10us);
  add([](state& s) {
    s.exec([&](launch& l) {
      for (std::int64_t i = 0; i < s.get_int64("N"); ++i) {
        s.get_string("Impl") == "cub" ? kernels::sort(l) : kernels::find(l);
      }
    });
  })
      .add_string_axis("Impl", {"mine", "cub"})
      .add_int64_axis("N", {1, 3})
      .set_baseline("Impl", "cub");
  const run_result result = run();
  for (const measured_state& mine : {result.states.at(0), result.states.at(2)}) {
    EXPECT_THAT(mine.number("nv/speedup/typical"), is_about(4, 0.01));
    EXPECT_LT(mine.number("nv/speedup/typical/low"), mine.number("nv/speedup/typical"));
    EXPECT_GT(mine.number("nv/speedup/typical/high"), mine.number("nv/speedup/typical"));
  }
  EXPECT_FALSE(result.states.at(1).has("nv/speedup/typical"));
}

TEST_F(axes, mistakes_of_a_registration_are_named_before_anything_runs) {
  add_host().add_int64_axis("M", {1, 2}).add_int64_axis("N", {1, 2, 3}).zip_axes({"M", "N"});
  EXPECT_THAT(refusal(), HasSubstr("'M' has 2 values and 'N' has 3"));
  add_host().add_string_axis("Impl", {"cub"}).set_baseline("Impl", "cup");
  EXPECT_THAT(refusal(), HasSubstr("'cup'"));
  add_host().set_type_axes_names({"T"});
  EXPECT_THAT(refusal(), HasSubstr("1 names for 0 type axes"));
  add_host().set_timer("cuptii");
  EXPECT_THAT(refusal(), HasSubstr("cuptii"));
  add_host().add_option("input=", "PATH", "");
  EXPECT_THAT(refusal(), HasSubstr("'input=' cannot name an option"));
}

using options = axes;

TEST_F(options, reach_the_state_the_help_and_the_json) {
  add([](state& s) { s.skip(s.get_option("input")); })
      .set_is_cpu_only(true)
      .add_option("--input", "PATH", "the matrix to read", "small.mtx");
  EXPECT_EQ(run_one().reason, "small.mtx");
  const run_result result = run("--input big.mtx");
  EXPECT_EQ(result.states.at(0).reason, "big.mtx");
  EXPECT_THAT(result.out, testing::ContainsRegex("\"input\": ?\"big.mtx\""));
  EXPECT_THAT(call("--help").out, testing::ContainsRegex("--input PATH\\s+the matrix to read"));
}

TEST_F(options, an_undeclared_one_fails_the_state) {
  EXPECT_THAT(measure_on_host([](state& s) { s.skip(s.get_option("input")); }).reason,
              HasSubstr("declares no option 'input'"));
}

}  // namespace
}  // namespace harness
