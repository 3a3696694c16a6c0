# colcon runs this file directly, and pip runs it through setup.py.
cmake_minimum_required(VERSION 3.21)
project(lapsim_ros)

option(LAPSIM_PIP "Build for a Python package, whose executables find Python beside them" OFF)

if(NOT LAPSIM_PIP AND "$ENV{ROS_DISTRO}" MATCHES "^(foxy|galactic|humble|iron)$")
  message(FATAL_ERROR "This package needs ROS 2 Jazzy or newer, not $ENV{ROS_DISTRO}. "
    "Outside the workspace, `make demo PYTHON=python3.11` brings its own; see docs/reference/install.md.")
endif()

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(message_dependencies builtin_interfaces geometry_msgs service_msgs std_msgs)
foreach(dependency IN LISTS message_dependencies)
  find_package(${dependency} REQUIRED)
endforeach()

include(cmake/ros_wheels.cmake)
include(cmake/executables.cmake)

# Messages
if(ros_is_wheels)  # They have no rclcpp, so C++ messages would only double the build time.
  list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "^[a-z_]+_cpp:")
endif()
file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_dependencies})
ament_export_dependencies(rosidl_default_runtime)
if(ros_is_wheels)  # CMake refuses to export numpy's headers from a .venv inside the sources.
  set_property(TARGET ${PROJECT_NAME}__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endif()

# Python. rosidl has already called ament_python_install_package(), and a second call is an error.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_NAME}/*)
list(FILTER sources EXCLUDE REGEX "^${PROJECT_NAME}/(msg|srv)/|__pycache__|\\.so$")
foreach(source IN LISTS sources)
  get_filename_component(folder ${source} DIRECTORY)
  install(FILES ${source} DESTINATION ${PYTHON_INSTALL_DIR}/${folder})
endforeach()
if(NOT LAPSIM_PIP)  # Importing the solver compiles it. If that fails, its first use tries again.
  install(CODE "execute_process(
    COMMAND \"${LAPSIM_PYTHON}\" -c \"import ${PROJECT_NAME}.exercises.deformable.solver\"
    WORKING_DIRECTORY \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${PYTHON_INSTALL_DIR}\" ERROR_QUIET)")
endif()

# Executables
file(GLOB nodes CONFIGURE_DEPENDS ${PROJECT_NAME}/nodes/[a-z]*.py)
foreach(node IN LISTS nodes)
  get_filename_component(name ${node} NAME_WE)
  lapsim_install_executable(${name} ${PROJECT_NAME}.nodes.${name} lib/${PROJECT_NAME})
endforeach()
lapsim_install_executable(lapsim ${PROJECT_NAME}.cli.main lib/${PROJECT_NAME})
lapsim_install_executable(planner ${PROJECT_NAME}.runtime.launching.planner libexec/${PROJECT_NAME})
if(NOT LAPSIM_PIP)  # pip makes its own from pyproject.toml.
  lapsim_install_executable(lapsim ${PROJECT_NAME}.cli.main bin)
endif()

# Data
foreach(folder config examples launch rviz)
  install(DIRECTORY ${folder} DESTINATION share/${PROJECT_NAME} OPTIONAL
    USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
endforeach()

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  # ament_add_pytest_test() would skip the tests unless the environment exists before the build.
  set(results ${AMENT_TEST_RESULTS_DIR}/${PROJECT_NAME}/pytest.xunit.xml)
  ament_add_test(pytest
    COMMAND ${LAPSIM_PYTHON} -P -m pytest ${PROJECT_SOURCE_DIR}/test --junit-xml=${results}
      -o cache_dir=${PROJECT_BINARY_DIR}/.pytest_cache
    # ROS's own plugins are written for the distribution's older pytest.
    ENV PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTEST_PLUGINS=pytest_timeout
    RESULT_FILE ${results}
    TIMEOUT 3600)
endif()

ament_package()
