// The forces that others are judged by: a few particles', summed over all the rest in double
// precision. In a box they include the images, by Ewald's method, to about 1e-6.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "backend/backend.hpp"
#include "gravity/exact/ewald.hpp"
#include "gravity/exact/exact_query.hpp"

namespace pmsim::exact {

/// Adds the pull of a stretch of the sources, which are of one type, on `Lanes` targets.
template <int Lanes, SofteningKernel Kernel, bool Periodic>
struct AddStretch {
    const ExactTarget* targets;
    int targetCount;
    const PointMass<double>* sources;
    IndexRange sourceIndices;
    double softeningSquared;
    ewald::SmoothPull smooth;
    int stretches;
    Vec3d* sums;  ///< [stretch][target]

    PMSIM_HD void operator()(std::int64_t item) const {
        using Row = std::array<double, Lanes>;
        const std::int64_t groups = divideRoundingUp(targetCount, Lanes);
        const std::int64_t stretch = item / groups;
        const auto first = static_cast<int>(item % groups * Lanes);
        Vec3<Row> here;
        Row squared;
        Row index;
        for (int n = 0; n < Lanes; ++n) {
            const ExactTarget& target = targets[std::min(first + n, targetCount - 1)];
            for (int axis = 0; axis < 3; ++axis) here[axis][n] = target.position[axis];
            squared[n] = pairSofteningSquared(square(target.softening), softeningSquared);
            index[n] = static_cast<double>(target.index - sourceIndices.first);
        }
        Vec3<Row> sum{};
        const std::int64_t end = (stretch + 1) * sourceIndices.count / stretches;
        for (std::int64_t j = stretch * sourceIndices.count / stretches; j < end; ++j) {
            const PointMass<double> source = sources[j];
            PMSIM_ROLLED
            for (int n = 0; n < Lanes; ++n) {
                const Vec3d d = nearest(source.position - Vec3d{here.x[n], here.y[n], here.z[n]});
                const double strength = index[n] == static_cast<double>(j)
                                            ? 0
                                            : source.mass * strengthAt(d, squared[n]);
                sum.x[n] += strength * d.x;
                sum.y[n] += strength * d.y;
                sum.z[n] += strength * d.z;
            }
        }
        for (int n = 0; n < Lanes && first + n < targetCount; ++n)
            sums[stretch * targetCount + first + n] += {sum.x[n], sum.y[n], sum.z[n]};
    }

private:
    PMSIM_HD static Vec3d nearest(const Vec3d& d) {
        return Periodic ? d - Vec3d{std::rint(d.x), std::rint(d.y), std::rint(d.z)} : d;
    }

    [[nodiscard]] PMSIM_HD double strengthAt(const Vec3d& d, double pairSquared) const {
        const double strength = softenedPull<Kernel>(d, pairSquared).strength;
        if constexpr (!Periodic) return strength;
        const double rest = strength - smooth(dot(d, d));
        return dot(d, d) < ewald::reachSquared ? rest : 0;
    }
};

/// The sources go to the device a slice at a time, so that it needs little memory.
template <class Backend>
class Summer {
public:
    explicit Summer(const ExactQuery& query)
        : query_(query),
          stretches_(Backend::isHost
                         ? 16
                         : std::clamp((1 << 18) / static_cast<int>(query.targets.size()), 1, 1024)),
          targets_(uploaded(query.targets)),
          sources_(std::min(ExactQuery::sliceSize, query.snapshot.held().count)),
          sums_(uploaded(std::vector<Vec3d>(stretches_ * query.targets.size()))) {
        if (!query.snapshot.box) return;
        smoothPulls_ = uploaded(ewald::SmoothPull::makeTable());
        lines_ = uploaded(ewald::linesOfModes());
        waves_ = ArrayOn<Backend, Vec3<ewald::Phasor>>(sources_.size());
        lineSums_ = ArrayOn<Backend, ewald::LineSums>(lines_.size() * stretchesOfModes);
        modes_.resize(lines_.size());
    }

    std::vector<Vec3d> accelerations() {
        query_.forEachSlice(
            [this](std::span<const PointMass<double>> slice, std::int64_t first, double softening) {
                Backend::upload(slice.data(), slice.size(), sources_.data());
                addPairs({first, std::ssize(slice)}, softening);
                if (!modes_.empty()) addModes(static_cast<int>(slice.size()));
            });
        return query_.completed(downloaded(sums_), modes_);
    }

private:
    static constexpr int stretchesOfModes = Backend::isHost ? 1 : 256;

    template <class T>
    static ArrayOn<Backend, T> uploaded(const std::vector<T>& values) {
        ArrayOn<Backend, T> copy(values.size());
        Backend::upload(values.data(), values.size(), copy.data());
        return copy;
    }

    template <class Array>
    static auto downloaded(const Array& values) {
        std::vector<std::remove_cvref_t<decltype(*values.data())>> copy(values.size());
        Backend::download(values.data(), values.size(), copy.data());
        return copy;
    }

    void addPairs(const IndexRange& indices, double softening) {
        const auto count = static_cast<int>(targets_.size());
        const auto add = [&](auto kernel, auto periodic) {
            Backend::forEachLong(std::int64_t{stretches_} * divideRoundingUp(count, Backend::lanes),
                                 AddStretch<Backend::lanes, kernel, periodic>{targets_.data(),
                                                                              count,
                                                                              sources_.data(),
                                                                              indices,
                                                                              square(softening),
                                                                              {smoothPulls_.data()},
                                                                              stretches_,
                                                                              sums_.data()});
        };
        withKernel(query_.softening.kernel, [&](auto kernel) {
            modes_.empty() ? add(kernel, std::false_type{}) : add(kernel, std::true_type{});
        });
    }

    void addModes(int count) {
        Backend::forEach(count, ewald::FirstWaves{sources_.data(), waves_.data()});
        Backend::forEachLong(
            static_cast<std::int64_t>(lineSums_.size()),
            ewald::SumLine<Backend::lanes>{sources_.data(), waves_.data(), count, lines_.data(),
                                           static_cast<int>(lines_.size()), stretchesOfModes,
                                           lineSums_.data()});
        const std::vector<ewald::LineSums> parts = downloaded(lineSums_);
        for (std::size_t n = 0; n < parts.size(); ++n) {
            for (std::size_t z = 0; z < parts[n].size(); ++z) {
                ewald::Phasor& sum = modes_[n % modes_.size()][z];
                sum = {sum.re + parts[n][z].re, sum.im + parts[n][z].im};
            }
        }
    }

    const ExactQuery& query_;
    int stretches_;
    ArrayOn<Backend, ExactTarget> targets_;
    ArrayOn<Backend, PointMass<double>> sources_;
    ArrayOn<Backend, Vec3d> sums_;
    ArrayOn<Backend, double> smoothPulls_;
    ArrayOn<Backend, ewald::Line> lines_;
    ArrayOn<Backend, Vec3<ewald::Phasor>> waves_;
    ArrayOn<Backend, ewald::LineSums> lineSums_;
    std::vector<ewald::LineSums> modes_;
};

}  // namespace pmsim::exact
