<!-- GroupStack's protocols, under JGroups' own numbers. -->
<numbers>
  <class id="9" name="org.jgroups.protocols.TCPPING"/>
  <class id="12" name="org.jgroups.protocols.pbcast.GMS"/>
  <class id="13" name="org.jgroups.protocols.pbcast.STABLE"/>
  <class id="38" name="org.jgroups.protocols.MERGE3"/>
  <class id="41" name="org.jgroups.protocols.pbcast.NAKACK2"/>
  <class id="48" name="org.jgroups.protocols.UNICAST3"/>
  <class id="57" name="org.jgroups.protocols.TP"/>
  <class id="70" name="org.jgroups.protocols.FD_ALL3"/>
  <class id="72" name="org.jgroups.protocols.VERIFY_SUSPECT2"/>
</numbers>
