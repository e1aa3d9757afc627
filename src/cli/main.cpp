#include <unistd.h>

#include <csignal>
#include <iostream>

#include "cli/command_line.hpp"

int main(int argc, char** argv) {
    // A file-size quota is then an error like a full disk, and no reason to be killed.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    pmsim::Console console(std::cout, isatty(STDOUT_FILENO) != 0);
    return pmsim::cli::execute({argv + 1, argv + argc}, console, std::cerr);
}
