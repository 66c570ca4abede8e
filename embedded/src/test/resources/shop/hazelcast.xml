<hazelcast xmlns="http://www.hazelcast.com/schema/config">
  <import resource="classpath:shop/maps.xml"/>
  <cluster-name>shop</cluster-name>
  <network>
    <port>0</port>
    <join><auto-detection enabled="false"/><multicast enabled="false"/></join>
  </network>
</hazelcast>
