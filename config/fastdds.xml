<?xml version="1.0" encoding="UTF-8"?>
<!-- For a process that reads no pictures, such as a camera driver or the simulator.
     It sends through a shared-memory segment large enough for pictures, which the default is not.
     It receives by UDP alone: a shared-memory port can go deaf after a restart or a clock jump. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>2097152</receiveBufferSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="lapsim" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <!-- A starting node can miss a greeting, and the next periodic one is 3 s away. -->
          <initialAnnouncements>
            <count>20</count>
            <period><sec>0</sec><nanosec>150000000</nanosec></period>
          </initialAnnouncements>
        </discovery_config>
      </builtin>
      <defaultUnicastLocatorList>
        <locator><udpv4/></locator>
      </defaultUnicastLocatorList>
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
