include(GNUInstallDirs)

set(module_folder ${CMAKE_INSTALL_LIBDIR}/pmsim)
cmake_path(RELATIVE_PATH module_folder BASE_DIRECTORY ${CMAKE_INSTALL_BINDIR}
  OUTPUT_VARIABLE from_program)
set_target_properties(pmsim PROPERTIES INSTALL_RPATH $ORIGIN/${from_program})
install(TARGETS pmsim)
if(TARGET pmsim_mpi)
  install(TARGETS pmsim_mpi DESTINATION ${module_folder})
endif()
install(DIRECTORY config initial_conditions DESTINATION ${CMAKE_INSTALL_DATADIR}/pmsim)
install(DIRECTORY tools/python DESTINATION ${CMAKE_INSTALL_DATADIR}/pmsim/tools
  FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
include(CPack)
