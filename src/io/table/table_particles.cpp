#include "io/table/table_particles.hpp"

#include <algorithm>
#include <cmath>

#include "core/memory.hpp"

namespace pmsim::table {

TableParticles::TableParticles(const InputFile& file, std::span<const Column> columns,
                               std::uint64_t count, const Row& first, Snapshot& snapshot)
    : snapshot_(snapshot),
      first_(first),
      count_(count),
      hasTypes_(std::ranges::count(columns, Column::Type) > 0) {
    checkRoomForParticles(file.path().string(), count, 8 * sizeof(double), snapshot.ranks);
    particles_ = &snapshot.allocate<double>(static_cast<std::int64_t>(count));
    if (std::ranges::count(columns, Column::Id) > 0) snapshot.ids.resize(particles_->size());
    if (std::ranges::count(columns, Column::Time) > 0) snapshot.time = first[Column::Time];
    if (hasTypes_) types_.resize(particles_->size());
}

const char* TableParticles::faultIn(Column column, double value) const {
    if (!std::isfinite(value)) return "is not a finite number. Correct it.";
    if (column == Column::Mass && value < 0)
        return "is a negative mass. If that column is something else, give --columns.";
    if (column == Column::Type &&
        (value < 0 || value >= particleTypeCount || value != std::floor(value)))
        return "is not a particle type. Use 0 to 5.";
    if ((column == Column::Time || column == Column::Step) && value != first_[column]) {
        return "is not the time or step of the first row, so the table holds several snapshots. "
               "Keep the rows of one, or skip that column with - in --columns.";
    }
    return nullptr;
}

void TableParticles::store(std::size_t place, const Row& row) {
    using enum Column;
    particles_->mass[place] = row[Mass];
    particles_->position[place] = {row[X], row[Y], row[Z]};
    particles_->velocity[place] = {row[Vx], row[Vy], row[Vz]};
    if (hasTypes_) types_[place] = static_cast<std::uint8_t>(row[Type]);
    if (snapshot_.ids.empty()) return;
    // A placeholder such as -1 becomes 0.
    snapshot_.ids[place] = row.exactId.value_or(
        row[Id] >= 0 && row[Id] < 0x1p63 ? static_cast<std::uint64_t>(row[Id]) : 0);
}

void TableParticles::finish() {
    if (hasTypes_) {
        groupByType();
    } else {
        snapshot_.countByType[haloType] = count_;
    }
}

void TableParticles::groupByType() {
    std::vector<std::int64_t> own(particleTypeCount);
    for (const std::uint8_t type : types_) ++own[type];
    const auto regroup = [&]<class T>(HostArray<T>& values) {
        Ranks::Routes next = Ranks::endToEnd(own);
        HostArray<T> grouped(values.size());
        for (std::size_t i = 0; i < values.size(); ++i)
            grouped[next[types_[i]].first++] = values[i];
        values.swap(grouped);
    };
    if (!std::ranges::is_sorted(types_)) {
        regroup(particles_->mass);
        regroup(particles_->position);
        regroup(particles_->velocity);
        regroup(snapshot_.ids);
    }

    const Ranks& ranks = snapshot_.ranks;
    std::vector<IndexRange> places;
    for (int type = 0; type < particleTypeCount; ++type) {
        const Ranks::Routes byRank = Ranks::endToEnd(ranks.gather(own[type]));
        snapshot_.countByType[type] = byRank.back().end();
        places.push_back({snapshot_.ofType(type).first + byRank[ranks.rank()].first, own[type]});
    }
    if (!ranks.alone()) snapshot_.reorder(places);
}

}  // namespace pmsim::table
