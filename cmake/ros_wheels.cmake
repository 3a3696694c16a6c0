# Sets ros_is_wheels, and repairs what the ROS wheels export. Changes nothing on a distribution.

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
file(GLOB ros_is_wheels "${std_msgs_DIR}/../../../lib/python*/site-packages/ros_std_msgs-*")

# The wheels name include folders of the container that they were built in.
get_directory_property(imported_targets IMPORTED_TARGETS)
list(FILTER imported_targets INCLUDE REGEX "__rosidl_generator_py$")
foreach(target IN LISTS imported_targets)
  get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  if(folders)
    list(FILTER folders EXCLUDE REGEX "^/opt/python/")
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
  endif()
endforeach()
