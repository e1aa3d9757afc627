#include <unistd.h>

#include <iostream>

#include "cli/command_line.hpp"

int main(int argc, char** argv) {
    pmsim::Console console(std::cout, isatty(STDOUT_FILENO) != 0);
    return pmsim::cli::execute({argv + 1, argv + argc}, console, std::cerr);
}
