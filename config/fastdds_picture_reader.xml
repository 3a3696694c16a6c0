<?xml version="1.0" encoding="UTF-8"?>
<!-- For a node that reads pictures, and so receives through shared memory too.
     Senders may cling to a dead process's port, so each process sets an offset of its own. -->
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
      <port>
        <offsetd3>${LAPSIM_PORT_OFFSET}</offsetd3>
      </port>
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
