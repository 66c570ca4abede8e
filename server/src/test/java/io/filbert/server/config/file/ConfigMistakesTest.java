package io.filbert.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.memory.Affinity;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.keys.ConfigWriter;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How wrong files are refused. */
class ConfigMistakesTest {

    @Test
    void allMistakesAreReportedAtOnceInTheFilesOrder() {
        String yaml = """
                filbert:
                  map:
                    a:
                      split-brain-protection-ref: majorty
                      backup-cont: 2
                      query-caches: {a: {}}
                  capacity: 4G
                  split-brain-protection:
                    majority: {protect-on: REED}
                network:
                """;

        assertThatThrownBy(() -> ConfigReader.read("a.yaml", yaml, Map.of("hazelcast.partition.count", "x")))
                .hasMessage("""
                        -Dhazelcast.partition.count: 'x' is not allowed; write a whole number from 1 to 32767
                        a.yaml:4: map.a.split-brain-protection-ref: there is no rule 'majorty'; did you mean 'majority'?
                        a.yaml:5: map.a.backup-cont: unknown key; did you mean 'backup-count'?
                        a.yaml:6: map.a.query-caches: not supported; remove it
                        a.yaml:7: capacity: unknown key; it belongs under 'native-memory', so check the indentation
                        a.yaml:9: split-brain-protection.majority.protect-on: 'REED' is not supported; did you mean READ?
                        a.yaml:10: network: not allowed at the top level; indent it under 'filbert:'""");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    clusterName: a                                | did you mean 'cluster-name'?
                    cluster-name: a, cluster-name: b              | already given on line 1
                    cluster-name: "${name}"                       | has no value; set it in the environment
                    cluster-name:                                 | the value is empty
                    cluster-name: [a]                             | not a list
                    workers: 4                                    | the keys here are count, affinity
                    workers: {count: 257}                         | from 1 to 256
                    workers: {count: 99999999999}                 | from 1 to 256
                    workers: {affinity: nuna}                     | workers.affinity
                    workers: {affinity: "[CPU]:300"}              | at most 256
                    workers: {count: 3, affinity: "[CPU]:4"}      | makes 4 workers
                    workers: {affinity: 4000}                     | but not 4000
                    network: {port: 70000}                        | from 0 to 65535
                    network: {port: {auto-increment: maybe}}      | neither true nor false
                    network: {interfaces: {enabled: true}}        | needs a value for interfaces
                    network: {interfaces: [eth0]}                 | not an IP address
                    network: {interfaces: [0.0.0.0]}              | cannot reach
                    network: {public-address: "a:0"}              | out of range
                    network: {public-address: "http://a"}         | not an address
                    network: {join: {tcp-ip: {members: 10.0.0.1-5}}}          | ranges
                    network: {join: {kubernetes: {service-dns: a}, tcp-ip: {members: b}}} | switch one of them off
                    network: {ssl: {enabled: true}}               | TLS needs this member's key
                    security: {enabled: true}                     | security.enabled: security is on, but no client has a password
                    import: [a.yaml]                              | a.yaml: no such file
                    native-memory: {capacity: 512}                | too small
                    native-memory: {capacity: 15 MB}              | from 16 MiB to 4 TiB
                    native-memory: {capacity: 99999999999999 TB}  | too large
                    native-memory: {capacity: "1,5 GB"}           | not a size
                    native-memory: {capacity: {value: 4}}         | expected 'unit' and 'value'
                    native-memory: {disk-tier: {capacity: 1G}}    | add directory
                    native-memory: {dram-tier: {capacity: 1G}}    | stands in front of persistent-memory
                    native-memory: {persistent-memory: {directories: [/a]}, dram-tier: {new-entries: DRAM}}               | add capacity
                    native-memory: {persistent-memory: {directories: [/a]}, dram-tier: {capacity: 1G, interleave: "0:1"}} | not a ratio
                    native-memory: {persistent-memory: {directories: [/a]}, dram-tier: {capacity: 1G, low-free-percentage: 5, high-free-percentage: 4}} | at least 5
                    native-memory: {persistent-memory: {enabled: true}}                     | no directories
                    native-memory: {persistent-memory: {directories: [/a, /b/../a]}}        | listed twice
                    native-memory: {persistent-memory: {directories: [{numa-node: 0}]}}     | names no directory
                    native-memory: {persistent-memory: {directories: [~/a]}}                | full path
                    native-memory: {persistent-memory: {mode: SYSTEM_MEMORY, directories: [/a]}} | not directories
                    workers: {affinity: none}, native-memory: {persistent-memory: {directories: [/a], allocation-strategy: NUMA_AWARE}} | needs each worker pinned
                    map: {a: {backup-count: 4, async-backup-count: 3}}        | more than 6 backups
                    map: {"*a*": {}}                                          | only one *
                    map: {a: {merge-policy: com.example.OwnMergePolicy}}         | not supported
                    map: {a: {eviction: {comparator-class-name: A}}}          | comparator-class-name: not supported
                    map: {a: {eviction: {max-size-policy: USED_HEAP_PERCENTAGE, size: 101}}} | at most 100
                    map: {a: {map-store: {class-name: A}}}                    | a map store needs its class
                    partition-group: {enabled: true, group-type: ZONE_AWARE}  | hazelcast.partition.group.zone
                    properties: {hazelcast.partition.cuont: 7}                | did you mean 'hazelcast.partition.count'?
                    "a\\nb": 1                                                | a?b: unknown key
                    """)
    void eachMistakeIsOneLine(String keys, String expected) {
        int cpu = Affinity.allowedCpus().stream().min().orElseThrow();

        assertThatThrownBy(() -> ConfigReaderTest.parse(keys.replace("CPU", String.valueOf(cpu))))
                .isInstanceOf(ConfigException.class)
                .hasMessageStartingWith("<text>:1: ")
                .hasMessageContaining(expected)
                .hasMessageNotContaining("\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    ``                                    | 1 | start the file with one
                    <hazelcast>                           | 1 | not valid XML
                    hazelcast-client: {}                  | 1 | a client's file
                    filbet: {}                            | 1 | did you mean 'filbert'?
                    filbert:/hazelcast:                   | 2 | a second root key
                    filbert:/\tcluster-name: a            | 2 | not tabs
                    filbert:/  map:/    *a: {}            | 3 | put quotes
                    filbert:/  cluster-name:a             | 2 | a space after the colon
                    filbert:/---/filbert:                 | 2 | one document
                    filbert: &a/  network: *a             | 2 | unknown key
                    """)
    void filesOfTheWrongShape(String lines, int line, String expected) {
        assertThatThrownBy(() -> Configs.parse(lines.replace('/', '\n')))
                .isInstanceOf(ConfigException.class)
                .hasMessageStartingWith("<text>:" + line + ": ")
                .hasMessageContaining(expected);
    }

    @Property(tries = 1500, seed = "1")
    void aDamagedFileIsReadOrRefusedWithALineNumber(@ForAll Random random) {
        StringBuilder yaml = new StringBuilder(ConfigReaderTest.EVERY_FEATURE);
        String debris = " \t\n:-[]{}*&!|>'\"\\,#%@?<09x.~\0";
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
            int at = random.nextInt(yaml.length());
            yaml.replace(at, at + random.nextInt(4), String.valueOf(debris.charAt(random.nextInt(debris.length()))));
        }

        try {
            assertThat(ConfigWriter.toYaml(Configs.parse(yaml.toString()))).startsWith("filbert:");
        } catch (ConfigException e) {
            assertThat(e.getMessage().lines()).allMatch(line -> line.matches("(warning: )?<text>:\\d+: .+"));
        }
    }
}
