<hazelcast xmlns="http://www.hazelcast.com/schema/config">
  <map name="offers"><time-to-live-seconds>600</time-to-live-seconds></map>
</hazelcast>
