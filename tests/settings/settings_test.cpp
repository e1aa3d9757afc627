#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/error.hpp"
#include "fft/pencil_convolution.hpp"
#include "settings/config_file.hpp"

namespace pmsim {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Settings settingsFrom(const std::string& yaml) {
    Settings settings;
    applySettings(settings, parseConfig(yaml, "runs/a.yaml"));
    return settings;
}

std::string errorFrom(const std::string& yaml) {
    try {
        settingsFrom(yaml);
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

TEST(Settings, NumbersMayHaveExponents) {
    const Settings settings = settingsFrom("time:\n  dt: 1e-3\ngravity:\n  mesh: 1.28e2\n");
    EXPECT_EQ(settings.time.dt.value().value().value, 1e-3);
    EXPECT_EQ(settings.gravity.mesh, (Int3{128, 128, 128}));
}

TEST(Settings, AMeshMayBeAListOrAProduct) {
    for (const std::string mesh : {"[96, 64, 32]", "96x64x32", "96, 64, 32", "96 64 32"}) {
        EXPECT_EQ(settingsFrom("gravity.mesh: " + mesh).gravity.mesh, (Int3{96, 64, 32})) << mesh;
    }
}

TEST(Settings, ABadValueIsAnErrorWithItsLineAndTheChoices) {
    EXPECT_THAT(
        errorFrom("gravity:\n  mesh: 1.5\n"),
        AllOf(HasSubstr("runs/a.yaml, line 2"), HasSubstr("1.5"), HasSubstr("whole number")));
    EXPECT_THAT(errorFrom("gravity:\n  kernel: pm5\n"), HasSubstr("pm3bis"));
    for (const std::string dt : {"0", "-1", "nan", "inf", "0,01", "", "[1, 2]", "{a: 1}"}) {
        EXPECT_THAT(errorFrom("\n\ntime: {dt: '" + dt + "'}"), HasSubstr("line 3")) << dt;
    }
    EXPECT_THAT(errorFrom("time:\n  dt:\n"), HasSubstr("time.dt needs a value"));
}

TEST(Settings, AnUnknownKeyIsAnErrorWithTheNearestOne) {
    EXPECT_THAT(errorFrom("gravity:\n  asignment: ngp\n"),
                AllOf(HasSubstr("line 2"), HasSubstr("gravity.assignment?")));
    EXPECT_THAT(errorFrom("mesh: 64\n"), HasSubstr("gravity.mesh?"));
    EXPECT_THAT(errorFrom("gravty:\n  mesh: 64\n"), HasSubstr("gravity.mesh?"));
}

TEST(Settings, AKeyGivenTwiceIsAnError) {
    EXPECT_THAT(errorFrom("time:\n  dt: 1\n  dt: 2\n"),
                AllOf(HasSubstr("line 3"), HasSubstr("twice")));
    EXPECT_THAT(errorFrom("time:\n  dt: 1\ntime.DT: 2\n"), HasSubstr("twice"));
    EXPECT_THAT(errorFrom("time:\n  end: 1\n  steps: 2\n"), HasSubstr("Keep one"));
}

TEST(Settings, BrokenYamlIsAnErrorWithItsLine) {
    EXPECT_THAT(errorFrom("time:\n  dt: 1\n end: [2\n"), HasSubstr("line 3"));
    EXPECT_THAT(errorFrom(","), HasSubstr("stray comma"));
    EXPECT_THAT(errorFrom("time.dt: 1\n---\ntime.end: 2\n"), HasSubstr("---"));
    EXPECT_THAT(errorFrom("just words"), HasSubstr("key: value"));
}

TEST(Settings, LineEndsByteOrderMarksAndLetterCaseDoNotMatter) {
    const std::string clean =
        formatConfig(settingsFrom("gravity:\n  assignment: tsc\ntime:\n  dt: 0.001\n"));
    EXPECT_EQ(
        formatConfig(settingsFrom(
            "\xEF\xBB\xBF\r\nGravity:\r\n  ASSIGNMENT: TSC\r\n\r\ntime:\r\n  dt: 1.0D-3\r\n")),
        clean);
}

TEST(Settings, AWallLimitNeedsAUnitOrColons) {
    EXPECT_EQ(settingsFrom("time.wall_limit: 11:30:00").time.wallLimit, 41'400);
    EXPECT_EQ(settingsFrom("time.wall_limit: 1.5 h").time.wallLimit, 5400);
    EXPECT_THAT(errorFrom("time.wall_limit: 90"), HasSubstr("45 min"));
}

TEST(Settings, DeepNestingAndAliasesAreRefusedWithoutBeingExpanded) {
    EXPECT_THAT(errorFrom("input: " + std::string(100'000, '[')), HasSubstr("not valid YAML"));
    std::string bomb = "output:\n  times: [&a0 [1, 1]";
    for (int level = 1; level < 60; ++level)
        bomb += fmt::format(", &a{0} [*a{1}, *a{1}]", level, level - 1);
    EXPECT_THAT(errorFrom(bomb + "]"), HasSubstr("output.times"));
    EXPECT_THAT(errorFrom("time: &t {time: *t}"), HasSubstr("no setting"));
    EXPECT_EQ(settingsFrom("time: {dt: &x 2, end: *x}").time.end.value().value, 2);
}

TEST(Settings, PathsAreRelativeToTheConfig) {
    EXPECT_EQ(settingsFrom("input: disc.a.bin").input, "runs/disc.a.bin");
    EXPECT_EQ(settingsFrom("input: /data/disc.a.bin").input, "/data/disc.a.bin");
}

TEST(Settings, ALaterSourceReplacesTheOtherWayOfStopping) {
    Settings settings = settingsFrom("time.end: 3");
    applySettings(settings, std::vector<SettingText>{{"time.steps", "4", "--steps"}});
    EXPECT_EQ(settings.time.steps, 4);
    EXPECT_EQ(settings.time.end.has_value(), false);
}

TEST(Settings, AWrittenConfigReadsBackExactly) {
    Settings settings = settingsFrom(
        "device: gpu:2\ngravity.mesh: [8, 9, 10]\noutput: {times: [2, 0.1 Gyr], fields: [density, "
        "potential], every: none, timings: yes}");
    settings.time.dt = Quantity{1.0 / 3};
    settings.input = "/odd: name\", #with\n'all' [of] \\ these é";
    const Settings again = settingsFrom(formatConfig(settings));

    EXPECT_EQ(formatConfig(again), formatConfig(settings));
    EXPECT_EQ(again.input, settings.input);
    EXPECT_EQ(again.time.dt.value().value().value, 1.0 / 3);
    EXPECT_EQ(again.output.times.at(1).unit, "Gyr");
    EXPECT_EQ(again.output.fields, (Fields{.potential = true, .density = true}));
}

TEST(Settings, TheAutomaticMeshIsTheNearestFftFriendlySize) {
    EXPECT_EQ(fftFriendlySize(127.99999), 128);
    EXPECT_EQ(fftFriendlySize(100), 100);
    EXPECT_EQ(fftFriendlySize(215.4), 216);
    EXPECT_EQ(fftFriendlySize(66), 64);
}

}  // namespace
}  // namespace pmsim
