package io.filbert.server;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the lines between the modules, and between the layers of core. */
class ArchitectureTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar") && !location.contains("/shaded/"))
            .importPackages("io.filbert");

    private static final String[] CORE = packages("store catalog object map query cluster persistence image");

    /** Calls whose result a seed does not decide. */
    private static final Set<String> UNREPEATABLE = Set.of(
            "java.lang.System.currentTimeMillis()",
            "java.lang.System.nanoTime()",
            "java.lang.Math.random()",
            "java.util.Date.<init>()",
            "java.util.Random.<init>()",
            "java.util.SplittableRandom.<init>()",
            "java.util.UUID.randomUUID()",
            "java.util.concurrent.ThreadLocalRandom.current()");

    @Test
    void seesTheOtherModules() {
        assertThat(MAIN.containPackage("io.filbert.memory")).isTrue();
        assertThat(MAIN.containPackage("io.filbert.server")).isTrue();
    }

    @ParameterizedTest(name = "{0} knows nothing of {1}")
    @CsvSource({
        "memory, protocol store map query cluster server client",
        "protocol, memory store map query cluster server client",
        "store, catalog object map query cluster server client",
        "catalog, store object map query cluster server client",
        "object, map query cluster server client",
        "cluster, store object map query",
        "map, query cluster server client",
        "query cluster, server client",
        "store catalog object map query cluster, persistence image",
        "persistence, image",
        "persistence image, map query cluster.control cluster.replication server client",
        "server.importer, memory store catalog object map query cluster persistence server.engine server.cli",
        "server.backup.format, server.engine server.backup.member server.backup.tool",
        "server.backup.member, server.backup.tool server.structure server.engine.executor server.net cluster.port",
        "server.backup.tool, server.engine server.backup.member server.cli",
        "server.display, memory store catalog object map query cluster client server.engine",
        "server.inquiry, server.structure server.net server.peer server.cli",
        "store.alloc, store.record store.index store.term store.tier store.disk",
        "store.record, store.index store.term store.tier store.disk",
        "store.index store.disk, store.term store.tier",
        "store.disk.log, store.alloc store.record store.index",
        "cluster.table, cluster.port cluster.wire cluster.replication cluster.control",
        "cluster.port, cluster.wire cluster.replication cluster.control",
        "cluster.wire, cluster.replication cluster.control",
        "cluster.replication, cluster.control",
        "query.value, query.read query.predicate query.plan query.result",
        "query.read, query.predicate query.plan query.result",
        "query.predicate query.result, query.plan",
        "server.config.keys, server.config.xml server.config.file",
        "server.config.xml, server.config.file",
        "server.engine, map query server.structure server.net server.peer server.cluster",
        "server.structure, server.engine.executor server.engine.replica server.net server.peer server.cluster",
        "server.structure.topic, map query server.structure.map server.structure.lock",
        "client, memory store map query cluster server"
    })
    void importsRunOneWay(String lower, String higher) {
        noClasses()
                .that()
                .resideInAnyPackage(packages(lower))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(higher))
                .allowEmptyShould(true)
                .check(MAIN);
    }

    @Test
    void onlyCommandsThatMoveBytesUseTheInsideOfTheClient() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("server"))
                .and()
                .resideOutsideOfPackages(packages("server.importer server.backup.tool server.browse"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages("client.internal"))
                .check(MAIN);
    }

    @Test
    void noPartOfTheClusterLogicUsesItsEntryPoint() {
        noClasses()
                .that()
                .resideInAPackage("io.filbert.cluster.*..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.filbert.cluster")
                .check(MAIN);
    }

    @Test
    void coreKnowsNoNetwork() {
        noClasses()
                .that()
                .resideInAnyPackage(CORE)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.net..", "javax.net..", "io.netty..", "org.jgroups..")
                .orShould()
                .dependOnClassesThat()
                .haveNameMatching("java\\.nio\\.channels\\..*(Socket|Datagram|Select).*")
                .allowEmptyShould(true)
                .check(MAIN);
    }

    @Test
    void theEngineAndTheStructuresKnowNoSocketsAndAreGivenTheirClock() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("server.engine server.structure"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.netty.channel..", "io.netty.handler..", "org.jgroups..")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .check(MAIN);
    }

    @Test
    void onlyTheEngineRoutes() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("server.structure object map query"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.filbert.cluster.port")
                .check(MAIN);
    }

    @Test
    void coreIsGivenItsClockAndItsRandomness() {
        noClasses()
                .that()
                .resideInAnyPackage(CORE)
                .should()
                .accessTargetWhere(describe("the clock or an unseeded random source", ArchitectureTest::isUnrepeatable))
                .allowEmptyShould(true)
                .check(MAIN);
    }

    @Test
    void nothingUsesUnsafe() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveNameMatching("(sun\\.misc|jdk\\.internal\\.misc)\\.Unsafe")
                .check(MAIN);
    }

    @Test
    void onlyTheAdapterUsesHazelcastAndNothingLinksIt() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.filbert.server.usercode.hazelcast")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("com.hazelcast..", "javax.cache..", "io.filbert.server.usercode.hazelcast")
                .check(MAIN);
    }

    private static boolean isUnrepeatable(JavaAccess<?> access) {
        String target = access.getTarget().getFullName();
        return UNREPEATABLE.contains(target) || target.matches("java\\.time\\.(\\w+\\.now|Clock\\.system\\w*)\\(.*");
    }

    private static String[] packages(String names) {
        return Arrays.stream(names.split(" "))
                .map(name -> "io.filbert." + name + "..")
                .toArray(String[]::new);
    }
}
