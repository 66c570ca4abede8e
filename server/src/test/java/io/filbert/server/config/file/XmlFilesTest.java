package io.filbert.server.config.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.server.config.ConfigException;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.keys.ConfigWriter;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class XmlFilesTest {
    private static final String XML = """
            <?xml version="1.0" encoding="UTF-8"?>
            <hazelcast xmlns="http://www.hazelcast.com/schema/config"
                       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
                       xsi:schemaLocation="http://www.hazelcast.com/schema/config no-such-schema.xsd">
              <cluster-name>
                bücher
              </cluster-name>
              <properties><property name="hazelcast.partition.count">13</property></properties>
              <network>
                <port auto-increment="true" port-count="4">5801</port>
                <interfaces enabled="true"><interface>127.0.0.*</interface><interface>::1</interface></interfaces>
                <join>
                  <tcp-ip enabled="true">
                    <member>127.0.0.2</member>
                    <members>127.0.0.3, 127.0.0.4</members>
                    <member-list><member>127.0.0.5:5901</member><!-- <member>127.0.0.6</member> --></member-list>
                  </tcp-ip>
                  <discovery-strategies><discovery-strategy enabled="false" class="a.B"/></discovery-strategies>
                </join>
                <ssl enabled="true">
                  <properties>
                    <property name="javax.net.ssl.keyStore">/keys.p12</property>
                    <property name="keyStorePassword"><![CDATA[a<b]]></property>
                  </properties>
                </ssl>
              </network>
              <native-memory enabled="true">
                <capacity unit="MEGABYTES" value="64"/>
                <persistent-memory>
                  <directories><directory numa-node="0">/a</directory><directory numa-node="1">/b</directory></directories>
                </persistent-memory>
                <dram-tier capacity="32 MB"/>
              </native-memory>
              <map name="carts*">
                <backup-count>2</backup-count>
                <eviction eviction-policy="LRU" max-size-policy="PER_PARTITION" size="9"/>
                <merge-policy batch-size="100">LatestUpdateMergePolicy</merge-policy>
                <indexes>
                  <index type="HASH"><attributes><attribute>a</attribute><attribute>b</attribute></attributes></index>
                  <index name="c"><attributes><attribute>c</attribute></attributes></index>
                </indexes>
                <attributes><attribute extractor-class-name="a.Total">total</attribute></attributes>
                <split-brain-protection-ref>three</split-brain-protection-ref>
              </map>
              <split-brain-protection name="three" enabled="true">
                <minimum-cluster-size>3</minimum-cluster-size>
              </split-brain-protection>
              <map name="plain"/>
              <partition-group enabled="true" group-type="ZONE_AWARE"/>
              <member-attributes><attribute name="hazelcast.partition.group.zone">a</attribute></member-attributes>
              <user-code><directory>/jars</directory></user-code>
              <serialization>
                <data-serializable-factories>
                  <data-serializable-factory factory-id="1">a.Data</data-serializable-factory>
                </data-serializable-factories>
                <portable-factories><portable-factory factory-id="2">a.Portable</portable-factory></portable-factories>
                <serializers>
                  <global-serializer override-java-serialization="true">a.Global</global-serializer>
                  <serializer type-class="a.Cart" class-name="a.CartSerializer"/>
                </serializers>
                <java-serialization-filter defaults-disabled="true">
                  <whitelist><class>a.A</class><prefix>b.</prefix><class>a.B</class></whitelist>
                </java-serialization-filter>
                <compact-serialization>
                  <serializers><serializer>a.Compact</serializer></serializers>
                  <classes><class>a.C</class></classes>
                </compact-serialization>
              </serialization>
              <security enabled="true">
                <realms>
                  <realm name="apps">
                    <authentication><simple>
                      <user username="shop" password=" a&amp;b"><role>r</role><role>w</role></user>
                      <user username="ops" password="c"/>
                    </simple></authentication>
                  </realm>
                  <realm name="members"><identity><username-password username="m" password="d"/></identity></realm>
                </realms>
                <client-authentication realm="apps"/>
                <member-authentication realm="members"/>
                <client-permissions>
                  <map-permission name="a*" principal="r"><actions><action>read</action></actions></map-permission>
                  <all-permissions principal="w"><endpoints><endpoint>127.0.0.1</endpoint></endpoints></all-permissions>
                  <map-permission name="ab" deny="true"><endpoints/><actions><action>all</action></actions></map-permission>
                  <config-permission/>
                </client-permissions>
              </security>
            </hazelcast>
            """;

    private static final String YAML = """
            hazelcast:
              cluster-name: bücher
              properties: {hazelcast.partition.count: 13}
              network:
                port: {port: 5801, port-count: 4}
                interfaces: [127.0.0.*, "::1"]
                join: {tcp-ip: {member-list: [127.0.0.2, 127.0.0.3, 127.0.0.4, "127.0.0.5:5901"]}}
                ssl: {properties: {keyStore: /keys.p12, keyStorePassword: a<b}}
              native-memory:
                capacity: 64 MB
                persistent-memory: {directories: [{directory: /a, numa-node: 0}, {directory: /b, numa-node: 1}]}
                dram-tier: {capacity: 32 MB}
              map:
                carts*:
                  backup-count: 2
                  eviction: {eviction-policy: LRU, max-size-policy: PER_PARTITION, size: 9}
                  merge-policy: LatestUpdate
                  indexes: [{type: HASH, attributes: [a, b]}, {attributes: [c]}]
                  attributes: {total: a.Total}
                  split-brain-protection-ref: three
                plain:
              split-brain-protection: {three: {minimum-cluster-size: 3}}
              partition-group: {group-type: ZONE_AWARE}
              member-attributes: {hazelcast.partition.group.zone: a}
              user-code: {directory: /jars}
              serialization:
                data-serializable-factories: [{factory-id: 1, class-name: a.Data}]
                portable-factories: [{factory-id: 2, class-name: a.Portable}]
                global-serializer: {class-name: a.Global, override-java-serialization: true}
                serializers: [{type-class: a.Cart, class-name: a.CartSerializer}]
                java-serialization-filter: {defaults-disabled: true, whitelist: {class: [a.A, a.B], prefix: [b.]}}
                compact-serialization: {serializers: [{serializer: a.Compact}], classes: [{class: a.C}]}
              security:
                realms:
                  - name: apps
                    authentication:
                      simple: {users: [{username: shop, password: " a&b", roles: [r, w]}, {username: ops, password: c}]}
                  - {name: members, identity: {username-password: {username: m, password: d}}}
                client-authentication: {realm: apps}
                member-authentication: {realm: members}
                client-permissions:
                  all: {principal: w, endpoints: [127.0.0.1]}
                  config: {}
                  map: [{name: a*, principal: r, actions: [read]}, {name: ab, deny: true, actions: [all]}]
            """;

    @TempDir
    Path directory;

    @Test
    void meansTheSameAsYaml() {
        ConfigReader.Result result = ConfigReader.read("a.xml", XML, Map.of());
        MemberConfig expected = Configs.parse(YAML);

        assertThat(result.warnings()).isEmpty();
        assertThat(ConfigWriter.toYaml(result.config())).isEqualTo(ConfigWriter.toYaml(expected));
        assertThat(result.config().security()).isEqualTo(expected.security());
        assertThat(result.config().network()).isEqualTo(expected.network());
    }

    @ParameterizedTest
    @CsvSource({"windows-1252, bücher€", "iso-8859-1, bücher", "Windows-1251, книги", "Shift_JIS, 書籍", "GBK, 书籍"})
    void isReadInTheCodePageThatItDeclares(String encoding, String name) throws IOException {
        Path file = Files.writeString(
                directory.resolve("hazelcast.xml"),
                "<?xml version='1.0' encoding='%s'?>\r\n<hazelcast><cluster-name>%s</cluster-name></hazelcast>"
                        .formatted(encoding, name),
                Charset.forName(encoding));

        assertThat(Configs.parse(Documents.textOf(file)).clusterName()).isEqualTo(name);
    }

    @Test
    void bytesOutsideTheDeclaredCodePageAreRefused() throws IOException {
        Path file = write("a.xml", "<?xml version='1.0' encoding='US-ASCII'?><hazelcast><!-- ü --></hazelcast>");

        assertThatThrownBy(() -> Documents.textOf(file)).hasMessageContaining("not US-ASCII text");
    }

    @Test
    void whatChangesNoResultIsNotRefused() {
        String xml = """
                <hazelcast>
                  <partition-group enabled="false" group-type="CUSTOM">
                    <member-group><interface>10.0.1.*</interface></member-group>
                    <member-group><interface>10.0.2.*</interface></member-group>
                  </partition-group>
                  <user-code-deployment enabled="true"/>
                  <serialization><compact-serialization enabled="true"/></serialization>
                </hazelcast>
                """;

        assertThat(ConfigReader.read("a.xml", xml, Map.of()).warnings())
                .satisfiesExactly(
                        line -> assertThat(line).contains(":6: user-code-deployment", "user-code.directory"),
                        line -> assertThat(line).contains(":7: ", "Compact is always on"));
    }

    @Test
    void aNoBreakSpaceInYamlIsNamed() {
        assertThatThrownBy(() -> Configs.parse("hazelcast:\n  cluster-name:\u00a0a\n  map:\n    a: {}"))
                .hasMessageContaining("line 2 has a no-break space");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void isReadAsNotepadSavesIt(String encoding) throws IOException {
        Path file = directory.resolve("hazelcast.xml");
        Files.writeString(
                file, "\ufeff\r\n" + XML.replace("\n", "\r\n").replace("  ", "\t"), Charset.forName(encoding));

        MemberConfig config = Configs.parse(Documents.textOf(file));

        assertThat(ConfigWriter.toYaml(config)).isEqualTo(ConfigWriter.toYaml(Configs.parse(YAML)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            <map name="a">~<backup-cont>1</backup-cont></map>       | 3 | map.a.backup-cont: unknown key; did you mean 'backup-count'?
            <map name="a">~~<eviction size="x"/></map>              | 4 | map.a.eviction.size: 'x' is not allowed
            <map name="a"/>~<map name="a"/>                         | 3 | map.a: already given on line 2
            <map/>                                                  | 2 | <map> needs the attribute name
            <map name="a"><max-size>9</max-size></map>              | 2 | Hazelcast 4 dropped it too, so write it under 'eviction'
            <group><name>a</name></group>                           | 2 | write its name as cluster-name
            <map name="a"><map-store enabled="true"/></map>         | 2 | a map store needs class-name
            <join/>                                                 | 2 | it belongs under 'network', so check the nesting
            <network>5701</network>                                 | 2 | <network> holds text outside its elements
            <cluster-name/>                                         | 2 | the value is empty
            <cluster-name>${name}</cluster-name>                    | 2 | a variable in '${name}' has no value
            <network>~</netwrk>                                     | 3 | not valid XML
            <import resource="classpath:maps.xml"/>                 | 2 | on your application's class path
            <import resource="http://127.0.0.1/a.xml"/>             | 2 | reads only local files
            <import/>                                               | 2 | needs the attribute resource
            """)
    void aMistakeNamesItsLine(String elements, int line, String expected) {
        String xml = "<hazelcast>\n" + elements.replace('~', '\n') + "\n</hazelcast>";

        assertThatThrownBy(() -> ConfigReader.read("a.xml", xml, Map.of()))
                .hasMessageStartingWith("a.xml:" + line + ": ")
                .hasMessageContaining(expected)
                .hasMessageNotContaining("\n");
    }

    @ParameterizedTest
    @CsvSource({"hazelcast-client, a client's file", "beans, a Spring context", "project, the root element is"})
    void anotherKindOfFileIsNamed(String root, String expected) {
        assertThatThrownBy(() -> Configs.parse("\n\n<" + root + "/>"))
                .hasMessageStartingWith("<text>:3: ")
                .hasMessageContaining(expected);
    }

    @Test
    void importsOfBothKindsAreMergedAndVariablesFilledIn() throws IOException {
        write("a.xml", "<hazelcast><map name='${map}'><backup-count>${n}</backup-count></map></hazelcast>");
        write("b.yaml", "hazelcast: {map: {b: {backup-count: 3}}}");
        Path main = write(
                "hazelcast.xml",
                "<hazelcast><import resource='classpath:a.xml'/><import resource='b.yaml'/><map name='c'/></hazelcast>");

        MemberConfig config = ConfigReader.read(
                        main, Map.of("n", "2"), Map.of("map", "<a>", "HZ_MAP_C_BACKUPCOUNT", "4"))
                .config();

        assertThat(Configs.blockOf(config.maps(), "<a>").backupCount()).isEqualTo(2);
        assertThat(Configs.blockOf(config.maps(), "b").backupCount()).isEqualTo(3);
        assertThat(Configs.blockOf(config.maps(), "c").backupCount()).isEqualTo(4);
    }

    @Test
    void anEntityCannotReadAnotherFile() throws IOException {
        String xml =
                "<!DOCTYPE hazelcast [<!ENTITY e SYSTEM '%s'>]><hazelcast><cluster-name>&e;</cluster-name></hazelcast>"
                        .formatted(write("other.txt", "hunter2").toUri());

        assertThatThrownBy(() -> Configs.parse(xml))
                .hasMessageContaining("a DOCTYPE is not allowed")
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a&hunter2", "\na&hunter2;", "<hunter2>"})
    void noMistakeQuotesAPassword(String password) {
        assertThatThrownBy(() -> Configs.parse(XML.replace("<![CDATA[a<b]]>", password)))
                .hasMessageContaining("not valid XML")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void deepNestingIsRefused() {
        assertThatThrownBy(() -> Configs.parse("<hazelcast>" + "<a>".repeat(100_000)))
                .hasMessageContaining("nested too deeply");
    }

    @Test
    void aDamagedFileIsReadOrRefusedWithALineNumber() {
        Random random = new Random(1);
        String debris = " \n<>/=\"&;:*-09x";
        for (int round = 0; round < 500; round++) {
            StringBuilder xml = new StringBuilder(XML);
            int at = random.nextInt(xml.length() - 4);
            xml.replace(at, at + random.nextInt(4), String.valueOf(debris.charAt(random.nextInt(debris.length()))));
            try {
                assertThat(ConfigWriter.toYaml(Configs.parse(xml.toString()))).startsWith("filbert:");
            } catch (ConfigException e) {
                assertThat(e.getMessage().lines()).allMatch(line -> line.matches("(warning: )?<text>:\\d+: .+"));
            }
        }
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text, UTF_8);
    }
}
