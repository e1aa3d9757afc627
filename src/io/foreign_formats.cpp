#include "io/formats.hpp"

#include <array>

namespace pmsim {
namespace {

using namespace std::string_view_literals;

struct Signature {
    std::string_view start;
    std::string_view name;
    std::string_view remedy;
};

constexpr std::string_view unpack = "Unpack it first.";
constexpr std::string_view asTable = "Save its particles as a text table or with numpy.save.";
constexpr std::string_view asUtf8 = "Save it as UTF-8.";

constexpr std::array signatures{
    Signature{"\x1f\x8b", "compressed with gzip", unpack},
    Signature{"BZh", "compressed with bzip2", unpack},
    Signature{"\xfd"
              "7zXZ",
              "compressed with xz", unpack},
    Signature{"\x28\xb5\x2f\xfd", "compressed with zstd", unpack},
    Signature{"PK\x03\x04", "a zip archive, as .npz and .xlsx files are", asTable},
    Signature{"\xd0\xcf\x11\xe0", "an Excel workbook", asTable},
    Signature{"\xff\xfe", "text in UTF-16", asUtf8},
    Signature{"\xfe\xff", "text in UTF-16", asUtf8},
    Signature{"SIMPLE  =", "FITS", asTable},
    Signature{"PAR1", "Parquet", asTable},
    Signature{"#ASDF", "ASDF, as Abacus writes", asTable},
    Signature{"\x80\x04\x95", "a Python pickle", asTable},
    Signature{"\x80\x05\x95", "a Python pickle", asTable},
    Signature{"REBOUND Binary", "a REBOUND archive", asTable},
    Signature{"HACC01", "HACC's GenericIO", asTable},
    Signature{"(Particle", "Starlab's", asTable},
    Signature{"\x00\x10\x34\xa5"sv, "NChilada", "Write Tipsy instead."},
    // These start with the length of a Fortran record.
    Signature{"\x04\0\0\0"sv, "Fortran records, such as RAMSES writes", asTable},
    Signature{"\x0c\0\0\0"sv, "Fortran records, such as NBODY6 writes", asTable},
    Signature{"\x10\0\0\0"sv, "Fortran records, such as NBODY6 writes", asTable},
    Signature{"\x2c\0\0\0"sv, "Fortran records, such as GRAFIC's",
              "Write GADGET's format instead."},
};

}  // namespace

void rejectForeignFormat(const InputFile& file) {
    const std::string head = file.head(16);
    for (const auto& [start, name, remedy] : signatures) {
        if (head.starts_with(start))
            file.reject("is {}, which pmsim does not read. {}", name, remedy);
    }
}

}  // namespace pmsim
