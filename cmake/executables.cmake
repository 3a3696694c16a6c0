# Executables name their own Python, so that they run with no environment activated.

if(NOT LAPSIM_PYTHON)
  if(LAPSIM_PIP)
    set(LAPSIM_PYTHON [[$(dirname "$0")/../../bin/python]])
  elseif(ros_is_wheels)
    set(LAPSIM_PYTHON ${Python3_EXECUTABLE})
  else()
    execute_process(
      COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/scripts/environment.py deps-python
      OUTPUT_VARIABLE LAPSIM_PYTHON OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()

# Install `destination`/`name`, which calls main() of the Python module `module`.
function(lapsim_install_executable name module destination)
  set(executable ${PROJECT_BINARY_DIR}/executables/${name})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/executable.sh.in ${executable} @ONLY)
  install(PROGRAMS ${executable} DESTINATION ${destination})
endfunction()
